// The agent's own account of its CPU time and memory.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_OWN_COST_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_OWN_COST_H

#include <stdbool.h>

#include "tools/dunlin/support/json.h"

// Start from zero.
struct own_cost {
  uint64_t agent_ns;
  uint64_t process_ns;  // which includes the agent's
  uint64_t peak_bytes;
};

// Adds the runs in a folder, and deletes their segments. False if there were none.
bool own_cost_take_recording(struct own_cost *cost, const char *folder);

json_t *own_cost_json(const struct own_cost *cost);

#endif
