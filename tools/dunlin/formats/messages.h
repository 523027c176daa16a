// Profiles as messages for a server, each within its limits.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_MESSAGES_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_MESSAGES_H

#include "tools/dunlin/query/profile.h"

// A lower limit on the bytes counts as this one.
enum { LEAST_MESSAGE_BYTES = 2048 };

// 0 is no limit. To keep within `bytes`, huge names are cut short, and so is a stack that would not
// fit a message of its own.
struct message_limits {
  size_t bytes;    // before compression
  size_t stacks;   // in a message
  uint32_t depth;  // a deeper stack keeps its innermost frames, under `[truncated]` as the last
};

// Takes a gzipped message. False stops the rest.
typedef bool message_sink(void *state, struct text message);

// A profile has its totals and is linked. Its stacks go into as many messages as the limits ask
// for, each stack into one, and there is one message even without stacks. The same input gives the
// same messages. False if the sink was.
bool pprof_messages(const struct profile *profile, const struct message_limits *limits,
                    message_sink *sink, void *state);

// The same for OTLP export requests. The profiles are of one run, and `run` is a segment of it.
bool otlp_messages(const struct profile *profiles, size_t count, const struct segment *run,
                   const struct message_limits *limits, message_sink *sink, void *state);

#endif
