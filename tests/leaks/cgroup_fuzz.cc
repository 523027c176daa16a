// The input is the list of groups, a `|`, and the list of mounts.
#include <cstdlib>
#include <cstring>

extern "C" {
#include "agent/os/cgroup.h"
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  auto *bar = static_cast<const uint8_t *>(memchr(data, '|', size));
  if (bar == nullptr) return 0;
  FILE *groups = fmemopen(const_cast<uint8_t *>(data), bar - data, "r");
  FILE *mounts = fmemopen(const_cast<uint8_t *>(bar + 1), data + size - bar - 1, "r");
  cgroup found;
  cgroup_find(&found, "memory", groups, mounts);
  if (found.version != 0 && found.mount_size > strlen(found.folder)) std::abort();
  for (size_t level = 0; (level = cgroup_next_level(&found, level));) {
    if (level < found.mount_size || level > strlen(found.folder)) std::abort();
  }
  fclose(groups);
  fclose(mounts);
  return 0;
}
