#include "agent/footprint/cgroup_memory.h"

#include <stdlib.h>

// Version 1 writes "no limit" as the largest number of whole pages.
static const uint64_t NO_LIMIT = UINT64_C(1) << 62;

// 0 for `max`, and when there is no such file.
static uint64_t read_number(const struct cgroup *cgroup, size_t level, const char *name) {
  char digits[32];
  FILE *file = cgroup_open(cgroup, level, name);
  if (!file) return 0;
  uint64_t number = fgets(digits, sizeof digits, file) ? strtoull(digits, NULL, 10) : 0;
  fclose(file);
  return number < NO_LIMIT ? number : 0;
}

struct cgroup_memory cgroup_read(const struct cgroup *cgroup) {
  struct cgroup_memory memory = {0};
  if (!cgroup->version) return memory;
  bool is_first = cgroup->version == 1;
  size_t chosen = cgroup_next_level(cgroup, 0);
  for (size_t level = chosen; level; level = cgroup_next_level(cgroup, level)) {
    uint64_t limit = read_number(cgroup, level, is_first ? "memory.limit_in_bytes" : "memory.max");
    if (!limit || (memory.limit && memory.limit <= limit)) continue;
    memory.limit = limit;
    chosen = level;
  }
  memory.usage = read_number(cgroup, chosen, is_first ? "memory.usage_in_bytes" : "memory.current");
  return memory;
}
