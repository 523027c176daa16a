// An agent that makes the JVM's tables lie, as those of an unknown build might.
// `hide` removes a field that the walker needs; `move` gives one the wrong offset.
#include <dlfcn.h>
#include <jni.h>
#include <stdint.h>
#include <string.h>

struct field_entry {
  const char *type, *field, *field_type;
  int32_t is_static;
  uint64_t offset;
  void *address;
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  void *libjvm = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
  struct field_entry *entry = *(struct field_entry **)dlsym(libjvm, "gHotSpotVMStructs");
  for (; entry->type; entry++) {
    if (strcmp(entry->type, "ConstMethod") != 0 || strcmp(entry->field, "_name_index") != 0)
      continue;
    if (strcmp(options, "hide") == 0) entry->field = "_renamed";
    if (strcmp(options, "move") == 0) entry->offset += 2;
    return JNI_OK;
  }
  return JNI_ERR;
}
