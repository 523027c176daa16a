// The memory of the process's control group, in version 1 or 2.
#ifndef DUNLIN_AGENT_FOOTPRINT_CGROUP_H
#define DUNLIN_AGENT_FOOTPRINT_CGROUP_H

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

struct cgroup {
  int version;  // 0: there is none
  char folder[PATH_MAX];
  size_t mount_size;  // how much of `folder` is the mount point
};

// In bytes; 0 for unknown, and for no limit.
struct cgroup_memory {
  uint64_t usage, limit;
};

// From the contents of /proc/self/cgroup and /proc/self/mountinfo.
void cgroup_find(struct cgroup *cgroup, FILE *groups, FILE *mounts);

// Of the group with the lowest limit, among the process's own and those above it.
struct cgroup_memory cgroup_read(const struct cgroup *cgroup);

#endif
