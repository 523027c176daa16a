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
  *jvm = (struct jvm){.kind = JVM_NONE};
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
  if (version.text[0] == '\0' && jvm_is_jdk_8(jvm)) version = (struct phrase){"1.8.0"};
  return version;
}

// JDK 9 dropped the folder for the architecture.
bool jvm_is_jdk_8(const struct jvm *jvm) {
  return strstr(jvm->library, "/lib/amd64/") != NULL;
}

static struct builder read_file(const void *process, const char *path) {
  return files_read(process, path);
}

void jvm_read_launch(const struct jvm *jvm, const struct process *process, struct launch *launch) {
  struct builder arguments = process_read(process, "cmdline");
  struct builder environment = process_read(process, "environ");
  launch_parse(launch, &(struct launch_input){builder_text(&arguments), builder_text(&environment),
                                              jvm_is_jdk_8(jvm), read_file, process});
  free(arguments.bytes);
  free(environment.bytes);

  // Where the JVM publishes the answer, it also covers files that have changed since the launch.
  static const char name[] = "sun.rt.jvmCapabilities";
  struct builder counters = files_read(process, jvm->counters);
  const char *found = memmem(counters.bytes, counters.size, name, sizeof name);
  if (found != NULL && found[sizeof name] != '\0')
    launch->attach_disabled = found[sizeof name] == '0';
  free(counters.bytes);
}
