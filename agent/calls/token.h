// What an entry probe hands to the other probes of its call: the tag, the frame's depth, and those
// bits of the call's start that its frame lacks.
#ifndef DUNLIN_AGENT_CALLS_TOKEN_H
#define DUNLIN_AGENT_CALLS_TOKEN_H

#include "agent/calls/tracker.h"

enum { TOKEN_DEPTH_SHIFT = FRAME_START_SHIFT, TOKEN_TAG_SHIFT = 64 - TAG_BITS };
enum { FRAME_START_BITS = 64 - FRAME_START_SHIFT };
_Static_assert(TOKEN_DEPTH_SHIFT + STACK_DEPTH_BITS == TOKEN_TAG_SHIFT, "a token is one word");

static inline uint64_t token_of(uint32_t tag, uint32_t depth, uint64_t start) {
  return (uint64_t)tag << TOKEN_TAG_SHIFT | (uint64_t)depth << TOKEN_DEPTH_SHIFT |
         start >> FRAME_START_BITS;
}

static inline uint32_t token_depth(uint64_t token) {
  return (uint32_t)(token >> TOKEN_DEPTH_SHIFT) & ((1U << STACK_DEPTH_BITS) - 1);
}

static inline uint64_t token_start(uint64_t token, uint64_t frame) {
  return token << FRAME_START_BITS | frame >> FRAME_START_SHIFT;
}

static inline bool token_counts(uint32_t tag, uint64_t token) {
  return tag && token >> TOKEN_TAG_SHIFT == tag;
}

static inline bool id_counts(uint32_t tag, uint32_t id) {
  return tag && id >> METHOD_INDEX_BITS == tag % METHOD_EPOCHS;
}

#endif
