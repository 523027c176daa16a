#include "agent/os/cgroup.h"

#include <stdlib.h>
#include <string.h>

static bool lists(char *list, const char *controller) {
  while (list) {
    if (strcmp(strsep(&list, ",\n"), controller) == 0) return true;
  }
  return false;
}

// Lines are `ID:CONTROLLERS:PATH`. Where both versions are mounted, the first has the controller.
static int find_group(FILE *groups, const char *controller, char path[PATH_MAX]) {
  int version = 0;
  char *line = NULL;
  for (size_t capacity = 0; version != 1 && getline(&line, &capacity, groups) > 0;) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    if (!rest || (*controllers && !lists(controllers, controller))) continue;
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
static bool try_mount(struct cgroup *cgroup, int version, const char *controller, const char *group,
                      char *line) {
  char *tail = strstr(line, version == 1 ? " - cgroup " : " - cgroup2 ");
  if (!tail || (version == 1 && !lists(strrchr(tail, ' ') + 1, controller))) return false;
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

void cgroup_find(struct cgroup *cgroup, const char *controller, FILE *groups, FILE *mounts) {
  char group[PATH_MAX];
  int version = find_group(groups, controller, group);
  char *line = NULL;
  cgroup->version = 0;
  for (size_t capacity = 0; cgroup->version != version && getline(&line, &capacity, mounts) > 0;) {
    if (try_mount(cgroup, version, controller, group, line)) cgroup->version = version;
  }
  free(line);
}

void cgroup_find_own(struct cgroup *cgroup, const char *controller) {
  FILE *groups = fopen("/proc/self/cgroup", "re"), *mounts = fopen("/proc/self/mountinfo", "re");
  cgroup->version = 0;
  if (groups && mounts) cgroup_find(cgroup, controller, groups, mounts);
  if (groups) fclose(groups);
  if (mounts) fclose(mounts);
}

size_t cgroup_next_level(const struct cgroup *cgroup, size_t level) {
  if (!cgroup->version) return 0;
  if (!level) return strlen(cgroup->folder);
  do level--;
  while (level && cgroup->folder[level] != '/');
  return level >= cgroup->mount_size ? level : 0;
}

FILE *cgroup_open(const struct cgroup *cgroup, size_t level, const char *name) {
  char path[PATH_MAX + NAME_MAX];
  snprintf(path, sizeof path, "%.*s/%s", (int)level, cgroup->folder, name);
  return fopen(path, "re");
}
