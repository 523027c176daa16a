// The memory of the process's control group.
#ifndef DUNLIN_AGENT_FOOTPRINT_CGROUP_MEMORY_H
#define DUNLIN_AGENT_FOOTPRINT_CGROUP_MEMORY_H

#include <stdint.h>

#include "agent/os/cgroup.h"

// In bytes; 0 for unknown, and for no limit.
struct cgroup_memory {
  uint64_t usage, limit;
};

// Of the group with the lowest limit, among the process's own and those above it.
struct cgroup_memory cgroup_read(const struct cgroup *cgroup);

#endif
