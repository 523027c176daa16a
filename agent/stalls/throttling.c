#include "agent/stalls/throttling.h"

#include <stdlib.h>
#include <string.h>

// False when the level has never had a quota.
static bool read_level(const struct cgroup *cgroup, size_t level, struct throttled *total) {
  FILE *file = cgroup_open(cgroup, level, "cpu.stat");
  if (!file) return false;
  bool has_quota = false;
  for (char line[96]; fgets(line, sizeof line, file);) {
    char *digits = line;
    const char *name = strsep(&digits, " ");
    uint64_t number = digits ? strtoull(digits, NULL, 10) : 0;
    if (strcmp(name, "nr_periods") == 0) has_quota = number > 0;
    if (strcmp(name, "nr_throttled") == 0) total->times = number;
    if (strcmp(name, "throttled_time") == 0) total->ns = number;
    if (strcmp(name, "throttled_usec") == 0) total->ns = number * 1000;
  }
  fclose(file);
  return has_quota;
}

static bool is_known(const struct throttling *throttling, size_t level) {
  for (size_t i = 0; i < throttling->quota_count; i++) {
    if (throttling->quotas[i].level == level) return true;
  }
  return false;
}

void throttling_survey(struct throttling *throttling) {
  const struct cgroup *cgroup = &throttling->cgroup;
  for (size_t level = 0; (level = cgroup_next_level(cgroup, level));) {
    if (throttling->quota_count == MOST_QUOTAS || is_known(throttling, level)) continue;
    struct quota_level quota = {.level = level};
    if (read_level(cgroup, level, &quota.seen)) {
      throttling->quotas[throttling->quota_count++] = quota;
    }
  }
}

struct throttled throttling_take(struct throttling *throttling) {
  struct throttled sum = {0};
  for (size_t i = 0; i < throttling->quota_count; i++) {
    struct quota_level *quota = &throttling->quotas[i];
    struct throttled total = {0};
    if (!read_level(&throttling->cgroup, quota->level, &total)) continue;
    if (total.ns >= quota->seen.ns && total.times >= quota->seen.times) {
      sum.ns += total.ns - quota->seen.ns;
      sum.times += total.times - quota->seen.times;
    }
    quota->seen = total;
  }
  return sum;
}
