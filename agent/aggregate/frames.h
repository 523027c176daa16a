// Names raw frames, once each. For the background thread.
#ifndef DUNLIN_AGENT_AGGREGATE_FRAMES_H
#define DUNLIN_AGENT_AGGREGATE_FRAMES_H

#include "agent/recording/recorder.h"
#include "agent/stack/raw_stack.h"

// Where a virtual thread's frames meet its carrier's.
enum frame_role { ROLE_NONE, ROLE_CONTINUATION_ROOT, ROLE_CARRIER_TOP };

// The recorder's frames for one raw frame, innermost first.
struct named_frames {
  uint16_t count;
  uint16_t role;
  uint32_t ids[];
};

void frames_start(struct recorder *recorder, size_t memory);

// Lets the cache misses of naming a whole stack overlap.
void frames_prefetch(const uint64_t *words, size_t size);

// `words` starts with a raw frame. The result holds until the next call.
const struct named_frames *frames_name(const uint64_t *words);

uint32_t frames_mark(enum mark mark);

// `text` is UTF-8.
uint32_t frames_label(struct text text);

// A label with a key, which may be empty. Both are in modified UTF-8.
uint32_t frames_pair(struct text key, struct text value);

// A native function that is known by its name alone.
uint32_t frames_native(struct text name);

// `signature` is a JVM type signature.
uint32_t frames_class(struct text signature);

// The names are spelled as in a class file.
uint32_t frames_method(const struct function *spelled, uint32_t line);

// How many frames have been found gone before they could be named.
uint64_t frames_unloaded(void);

// When the recorder's ids have lapsed.
void frames_forget(void);

size_t frames_memory(void);

#endif
