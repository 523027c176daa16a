#include "agent/footprint/cgroup.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Version 1 writes "no limit" as the largest number of whole pages.
static const uint64_t NO_LIMIT = UINT64_C(1) << 62;

static bool lists_memory(char *list) {
  while (list) {
    if (strcmp(strsep(&list, ",\n"), "memory") == 0) return true;
  }
  return false;
}

// Lines are `ID:CONTROLLERS:PATH`. Where both versions are mounted, the first has the controller.
static int find_group(FILE *groups, char path[PATH_MAX]) {
  int version = 0;
  char *line = NULL;
  for (size_t capacity = 0; version != 1 && getline(&line, &capacity, groups) > 0;) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    if (!rest || (*controllers && !lists_memory(controllers))) continue;
    version = *controllers ? 1 : 2;
    snprintf(path, PATH_MAX, "%s", strsep(&rest, "\n"));
  }
  free(line);
  return version;
}

// The kernel writes spaces and backslashes in octal.
static void unescape(char *path) {
  char *to = path;
  for (const char *from = path; *from; to++) {
    bool is_octal = *from == '\\' && strspn(from + 1, "01234567") >= 3;
    *to = (char)(is_octal ? (from[1] & 3) << 6 | (from[2] & 7) << 3 | (from[3] & 7) : *from);
    from += is_octal ? 4 : 1;
  }
  *to = '\0';
}

// Lines are `ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS`. In a container, ROOT is often
// the group itself.
static bool try_mount(struct cgroup *cgroup, int version, const char *group, char *line) {
  char *tail = strstr(line, version == 1 ? " - cgroup " : " - cgroup2 ");
  if (!tail || (version == 1 && !lists_memory(strrchr(tail, ' ') + 1))) return false;
  for (int i = 0; i < 3; i++) strsep(&line, " ");
  char *root = strsep(&line, " "), *point = strsep(&line, " ");
  if (!point) return false;
  unescape(root);
  unescape(point);
  size_t shared = strcmp(root, "/") == 0 ? 0 : strlen(root);
  if (strncmp(group, root, shared) != 0 || (group[shared] && group[shared] != '/')) return false;
  const char *below = strcmp(group, "/") == 0 ? "" : group + shared;
  cgroup->mount_size = strlen(point);
  return snprintf(cgroup->folder, PATH_MAX, "%s%s", point, below) < PATH_MAX;
}

void cgroup_find(struct cgroup *cgroup, FILE *groups, FILE *mounts) {
  char group[PATH_MAX];
  int version = find_group(groups, group);
  char *line = NULL;
  cgroup->version = 0;
  for (size_t capacity = 0; cgroup->version != version && getline(&line, &capacity, mounts) > 0;) {
    if (try_mount(cgroup, version, group, line)) cgroup->version = version;
  }
  free(line);
}

// 0 for `max`, and when there is no such file.
static uint64_t read_number(const char *folder, size_t folder_size, const char *name) {
  char path[PATH_MAX + 32], digits[32];
  snprintf(path, sizeof path, "%.*s/memory.%s", (int)folder_size, folder, name);
  FILE *file = fopen(path, "re");
  if (!file) return 0;
  uint64_t number = fgets(digits, sizeof digits, file) ? strtoull(digits, NULL, 10) : 0;
  fclose(file);
  return number < NO_LIMIT ? number : 0;
}

struct cgroup_memory cgroup_read(const struct cgroup *cgroup) {
  struct cgroup_memory memory = {0};
  if (!cgroup->version) return memory;
  bool is_first = cgroup->version == 1;
  const char *folder = cgroup->folder;
  size_t own_size = strlen(folder), chosen_size = own_size;
  for (size_t size = own_size; size && size >= cgroup->mount_size; size--) {
    if (size < own_size && folder[size] != '/') continue;
    uint64_t limit = read_number(folder, size, is_first ? "limit_in_bytes" : "max");
    if (!limit || (memory.limit && memory.limit <= limit)) continue;
    memory.limit = limit;
    chosen_size = size;
  }
  memory.usage = read_number(folder, chosen_size, is_first ? "usage_in_bytes" : "current");
  return memory;
}
