// Finds the process's control group, in version 1 or 2. Not for a signal handler.
#ifndef DUNLIN_AGENT_OS_CGROUP_H
#define DUNLIN_AGENT_OS_CGROUP_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct cgroup {
  int version;  // 0: there is none
  char folder[PATH_MAX];
  size_t mount_size;  // how much of `folder` is the mount point
};

void cgroup_find_own(struct cgroup *cgroup, const char *controller);

// The same from the contents of /proc/self/cgroup and /proc/self/mountinfo.
void cgroup_find(struct cgroup *cgroup, const char *controller, FILE *groups, FILE *mounts);

// A level is a length of `folder`. After 0 comes the group itself, then each above it, and then 0.
size_t cgroup_next_level(const struct cgroup *cgroup, size_t level);

// NULL when there is no such file.
FILE *cgroup_open(const struct cgroup *cgroup, size_t level, const char *name);

#endif
