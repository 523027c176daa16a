// One stretch of a run as profiles. Their stacks are numbered in a row, the same way each time, so
// a request is a range of them, and any size of request can follow any other.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_WINDOW_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_WINDOW_H

#include "tools/dunlin/follow/trail.h"
#include "tools/dunlin/formats/messages.h"
#include "tools/dunlin/push/destination.h"

struct window {
  const struct segment *run;  // the trail's, which must stay as it is
  struct range range;
  struct profile profiles[EVENT_KIND_COUNT];  // only those with stacks
  uint32_t ends[EVENT_KIND_COUNT];            // the number after each one's last stack
  size_t profile_count;
  uint32_t stack_count;
  uint32_t fingerprint;
};

// The stacks from `first` up to `end`.
struct part {
  uint32_t first;
  uint32_t end;
  uint32_t number;  // how many of the window's requests came before it
};

// The queries outlive the window.
void window_create(struct window *window, const struct trail *trail, const struct scope *scope,
                   const struct query *queries, size_t query_count);

// The profile that has this stack.
size_t window_profile_of(const struct window *window, uint32_t stack);

// The time that the part is said to cover.
struct range window_range_of(const struct window *window, struct part part);

// Sets `message`, unless the part is too large for one. For Pyroscope it is within one profile.
bool window_encode(const struct window *window, struct part part, enum protocol protocol,
                   const struct message_limits *limits, struct builder *message);

void window_release(struct window *window);

#endif
