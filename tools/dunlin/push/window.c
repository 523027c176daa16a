#include "tools/dunlin/push/window.h"

#include <stdlib.h>

#include "tools/dunlin/follow/sums.h"

static void count_stacks(struct window *window, const struct profile *profile) {
  for (size_t id = 0; id < profile->tree.count; id++) {
    const struct node *node = &profile->tree.nodes[id];
    if (!values_any(node->self)) continue;
    window->stack_count++;
    window->fingerprint = window->fingerprint * 31 + (uint32_t)(id + node->self[0] + node->self[1]);
  }
}

void window_create(struct window *window, const struct trail *trail, const struct scope *scope,
                   const struct query *queries, size_t query_count) {
  *window = (struct window){.run = trail->segment, .range = trail_range(trail)};
  for (const struct query *query = queries; query < queries + query_count; query++) {
    bool has_levels = query_levels(query) != NULL && trail->levels.count > 0;
    if (trail->segment->totals[kind_of(query->event)].records == 0 && !has_levels) continue;
    struct profile *profile = &window->profiles[window->profile_count];
    *profile = profile_create(query);
    sums_add_stretch(profile, trail, scope);
    sums_add_levels(profile, trail, scope);
    sums_finish(profile);
    if (profile_is_empty(profile)) {
      profile_release(profile);
      continue;
    }
    count_stacks(window, profile);
    window->ends[window->profile_count++] = window->stack_count;
  }
}

size_t window_profile_of(const struct window *window, uint32_t stack) {
  size_t index = 0;
  while (window->ends[index] <= stack) index++;
  return index;
}

static uint32_t start_of(const struct window *window, size_t profile) {
  return profile > 0 ? window->ends[profile - 1] : 0;
}

// Gives `profile`, a shallow copy whose first stack has the number `stack`, nodes of its own.
static void keep_only(struct profile *profile, uint32_t stack, struct part part) {
  struct node *nodes = allocate(profile->tree.count, sizeof *nodes);
  for (size_t id = 0; id < profile->tree.count; id++) {
    const struct node *whole = &profile->tree.nodes[id];
    nodes[id] = (struct node){.parent = whole->parent, .symbol = whole->symbol};
    if (!values_any(whole->self)) continue;
    if (stack >= part.first && stack < part.end) values_add(nodes[id].self, whole->self);
    stack++;
  }
  profile->tree.nodes = nodes;
  sums_finish(profile);
}

// Pyroscope takes profiles of one series and one millisecond for copies, and keeps only one.
struct range window_range_of(const struct window *window, struct part part) {
  struct range range = window->range;
  if (part.first > start_of(window, window_profile_of(window, part.first)))
    range.from_ns += part.number * NS_PER_MS;
  if (range.to_ns < range.from_ns) range.to_ns = range.from_ns;
  return range;
}

static bool take_only_message(void *state, struct text bytes) {
  struct builder *message = state;
  if (message->size > 0) return false;
  builder_add(message, bytes);
  return true;
}

bool window_encode(const struct window *window, struct part part, enum protocol protocol,
                   const struct message_limits *limits, struct builder *message) {
  size_t first = window_profile_of(window, part.first);
  size_t count = window_profile_of(window, part.end - 1) + 1 - first;
  struct profile *copies = allocate(count, sizeof *copies);
  for (size_t i = 0; i < count; i++) {
    copies[i] = window->profiles[first + i];
    uint32_t start = start_of(window, first + i);
    if (start < part.first || window->ends[first + i] > part.end)
      keep_only(&copies[i], start, part);
    if (start < part.first) copies[i].range = window_range_of(window, part);
  }
  message->size = 0;
  bool fits = protocol == PROTOCOL_OTLP
                  ? otlp_messages(copies, count, window->run, limits, take_only_message, message)
                  : pprof_messages(copies, limits, take_only_message, message);
  for (size_t i = 0; i < count; i++) {
    if (copies[i].tree.nodes != window->profiles[first + i].tree.nodes) free(copies[i].tree.nodes);
  }
  free(copies);
  return fits;
}

void window_release(struct window *window) {
  for (size_t i = 0; i < window->profile_count; i++) profile_release(&window->profiles[i]);
  *window = (struct window){0};
}
