// What the user asked of push.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_PLAN_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_PLAN_H

#include "tools/dunlin/push/client.h"
#include "tools/dunlin/push/window.h"

struct push_plan {
  struct scope scope;  // its `from` is where a first push starts
  bool skips_ahead;    // that holds for a later push too
  struct query queries[EVENT_KIND_COUNT];
  size_t query_count;
  struct destination destination;
  struct credentials credentials;
  struct client_settings client;
  struct message_limits limits;
  const char *state_folder;  // NULL: the default
  uint64_t window_ns;
  bool is_once;
  uint64_t retry_for_ns;  // with `is_once`
};

// The scope's `from` against the folder as it is now, or 0.
uint64_t plan_start(const struct push_plan *plan);

#endif
