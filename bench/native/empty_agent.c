// An agent that only asks for a JVMTI environment, which is enough to slow virtual threads.
#include <jvmti.h>

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  (void)options;
  (void)reserved;
  void *jvmti;
  return (*vm)->GetEnv(vm, &jvmti, JVMTI_VERSION_1_2);
}
