#include "tools/dunlin/formats/splitting.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/formats/packing.h"

enum { NAMES_IN_A_MESSAGE = 16, USUAL_NAME = 1024 };

struct splitter {
  struct encoder *encoder;
  const struct message_limits *limits;
  message_sink *sink;
  void *state;
  size_t stack_count;  // in the open message
  z_stream gzip;
  struct builder gzipped;
};

void stack_take(struct stack *stack, const struct profile *profile, const struct walk *walk) {
  const struct node *nodes = profile->tree.nodes;
  stack->symbols = reserve(stack->symbols, &stack->capacity, walk->depth, sizeof *stack->symbols);
  for (uint32_t i = 0, node = walk->node; i < walk->depth; i++, node = nodes[node].parent) {
    stack->symbols[i] = nodes[node].symbol;
  }
  bool has_groups = profile->query->grouping != BY_NOTHING;
  stack->profile = profile;
  stack->values = nodes[walk->node].self;
  stack->group = has_groups ? stack->symbols[walk->depth - 1] : 0;
  stack->depth = walk->depth - !has_groups;
}

bool stack_next(struct stack *stack, const struct profile *profile, struct walk *walk) {
  while (walk_next(walk)) {
    if (!values_any(profile->tree.nodes[walk->node].self)) continue;
    stack_take(stack, profile, walk);
    return true;
  }
  return false;
}

static void truncate_stack(struct stack *stack, uint32_t depth) {
  stack->depth = depth;
  stack->symbols[depth - 1] = (uint32_t)stack->profile->symbols.count;
}

static size_t bytes_of_long_names(const struct profile *profiles, size_t count, size_t longest) {
  size_t bytes = 0;
  for (const struct profile *profile = profiles; profile < profiles + count; profile++) {
    for (size_t id = 1; id < profile->symbols.count; id++) {
      size_t size = profile->symbols.items[id].name.size;
      if (size > USUAL_NAME) bytes += MIN(size, longest);
    }
  }
  return bytes;
}

// Each message repeats the names that it uses, so many huge ones would leave no room for stacks.
struct room room_for(const struct profile *profiles, size_t count,
                     const struct message_limits *limits) {
  if (limits->bytes == 0) return (struct room){SIZE_MAX, SIZE_MAX};
  struct room room = {.message = MAX(limits->bytes, LEAST_MESSAGE_BYTES)};
  room.name = room.message / NAMES_IN_A_MESSAGE;
  while (room.name > USUAL_NAME &&
         bytes_of_long_names(profiles, count, room.name) > room.message / 2) {
    room.name = MAX(room.name / 2, USUAL_NAME);
  }
  return room;
}

static bool send_message(struct splitter *splitter) {
  splitter->gzipped.size = splitter->stack_count = 0;
  deflateReset(&splitter->gzip);
  gzip_into(&splitter->gzipped, &splitter->gzip, splitter->encoder->finish(splitter->encoder),
            Z_FINISH);
  return splitter->sink(splitter->state, builder_text(&splitter->gzipped));
}

static bool place_stack(struct splitter *splitter, struct stack *stack) {
  struct encoder *encoder = splitter->encoder;
  const struct message_limits *limits = splitter->limits;
  if (limits->depth != 0 && stack->depth > limits->depth) truncate_stack(stack, limits->depth);
  bool is_full = limits->stacks != 0 && splitter->stack_count == limits->stacks;
  while (is_full || !encoder->add(encoder, stack)) {
    if (splitter->stack_count > 0) {
      if (!send_message(splitter)) return false;
    } else if (stack->depth > 1) {
      truncate_stack(stack, stack->depth * 3 / 4);
    } else {
      // The least limit has room for a head and one mark.
      if (stack->depth == 0 || stack->symbols[0] == stack->profile->symbols.count) abort();
      truncate_stack(stack, 1);
    }
    encoder->start(encoder);
    is_full = false;
  }
  splitter->stack_count++;
  return true;
}

bool split_into_messages(const struct profile *profiles, size_t count, struct encoder *encoder,
                         const struct message_limits *limits, message_sink *sink, void *state) {
  struct splitter splitter = {encoder, limits, sink, .state = state};
  struct stack stack = {0};
  bool goes_on = true;
  gzip_start(&splitter.gzip);
  encoder->start(encoder);
  for (size_t i = 0; i < count; i++) {
    struct walk walk = {.tree = &profiles[i].tree};
    while (goes_on && stack_next(&stack, &profiles[i], &walk)) {
      goes_on = place_stack(&splitter, &stack);
    }
  }
  goes_on = goes_on && send_message(&splitter);
  deflateEnd(&splitter.gzip);
  free(splitter.gzipped.bytes);
  free(stack.symbols);
  return goes_on;
}
