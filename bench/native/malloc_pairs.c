// The native method of workloads.MallocPairs.
#include <jni.h>
#include <stdlib.h>

enum { HELD = 256 };

// Each new block takes the place of an older one. They have from 16 to 520 bytes.
JNIEXPORT void Java_workloads_MallocPairs_replace(JNIEnv *env, jclass class, jlong count) {
  (void)env, (void)class;
  void *volatile held[HELD] = {0};
  for (jlong i = 0; i < count; i++) {
    free(held[i % HELD]);
    held[i % HELD] = malloc(16 + i % 64 * 8);
  }
  for (int i = 0; i < HELD; i++) free(held[i]);
}
