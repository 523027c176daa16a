#include "tools/dunlin/live/jvms.h"

#include <stdio.h>
#include <stdlib.h>

#include "tools/dunlin/live/files.h"

// The path of the first mapped file that has `part` in it.
static bool find_mapping(const char *maps, const char *part, char path[PATH_MAX]) {
  const char *at = strstr(maps, part);
  if (at == NULL) return false;
  while (at > maps && at[-1] != '\n') at--;
  at = strchr(at, '/');
  snprintf(path, PATH_MAX, "%.*s", (int)strcspn(at, "\n"), at);
  return true;
}

void jvm_identify(struct jvm *jvm, const struct process *process) {
  struct builder maps = process_read(process, "maps");
  *jvm = (struct jvm){JVM_NONE};
  if (find_mapping(maps.bytes, "/libjvm.so", jvm->library)) {
    jvm->kind = strstr(maps.bytes, "/libj9vm") != NULL ? JVM_OPENJ9 : JVM_HOTSPOT;
    find_mapping(maps.bytes, "/hsperfdata_", jvm->counters);
  }
  free(maps.bytes);
}

struct phrase jvm_version(const struct jvm *jvm, const struct process *process) {
  static const char heading[] = "JAVA_VERSION=\"";
  enum { DEEPEST = 5 };  // jre/lib/amd64/server/libjvm.so
  struct phrase version = {""};
  char path[PATH_MAX + sizeof "/release"];
  size_t size = (size_t)snprintf(path, sizeof path, "%s", jvm->library);
  for (int i = 0; i < DEEPEST && version.text[0] == '\0'; i++) {
    const char *slash = memrchr(path, '/', size);
    if (slash == NULL) break;
    size = (size_t)(slash - path);
    memcpy(path + size, "/release", sizeof "/release");
    struct builder release = files_read(process, path);
    const char *at = strstr(release.bytes, heading);
    at = at == NULL ? "" : at + strlen(heading);
    snprintf(version.text, sizeof version.text, "%.*s", (int)strcspn(at, "\"\n"), at);
    free(release.bytes);
  }
  return version;
}
