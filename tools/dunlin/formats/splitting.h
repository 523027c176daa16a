// Deals the stacks of profiles out to messages, whatever their format.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_SPLITTING_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_SPLITTING_H

#include "tools/dunlin/formats/messages.h"

// Start from zero, and free `symbols`.
struct stack {
  const struct profile *profile;
  const uint64_t *values;
  uint32_t group;     // its symbol, which is also the root frame; 0 without groups
  uint32_t *symbols;  // leaf first, for legend_symbol
  uint32_t depth;
  size_t capacity;
};

// Takes the stack at which a walk of the profile's whole tree stands.
void stack_take(struct stack *stack, const struct profile *profile, const struct walk *walk);

// Walks on to the next stack that has values of its own, and takes it.
bool stack_next(struct stack *stack, const struct profile *profile, struct walk *walk);

// The first member of a format's writer.
struct encoder {
  void (*start)(struct encoder *encoder);
  // False if the message has no room. It is then as before, and can only be finished or started.
  bool (*add)(struct encoder *encoder, const struct stack *stack);
  struct text (*finish)(struct encoder *encoder);
};

// SIZE_MAX without a limit.
struct room {
  size_t message;
  size_t name;
};

struct room room_for(const struct profile *profiles, size_t count,
                     const struct message_limits *limits);

bool split_into_messages(const struct profile *profiles, size_t count, struct encoder *encoder,
                         const struct message_limits *limits, message_sink *sink, void *state);

#endif
