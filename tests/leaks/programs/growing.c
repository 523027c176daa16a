// The native methods of Growing.
#include <jni.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

JNIEXPORT jlong JNICALL Java_Growing_malloc(JNIEnv *jni, jclass type, jint size) {
  void *block = malloc(size);
  return (jlong)memset(block, 1, size);
}

JNIEXPORT void JNICALL Java_Growing_free(JNIEnv *jni, jclass type, jlong block) {
  free((void *)block);
}

JNIEXPORT void JNICALL Java_Growing_touch(JNIEnv *jni, jclass type, jlong block, jint size) {
  memset((void *)block, 1, size);
}

JNIEXPORT jlong JNICALL Java_Growing_reserve(JNIEnv *jni, jclass type, jlong size) {
  return (jlong)mmap(NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// No hook sees a bare system call.
JNIEXPORT jlong JNICALL Java_Growing_mapUnseen(JNIEnv *jni, jclass type, jint size,
                                               jboolean shared) {
  int flags = (shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_POPULATE;
  return syscall(SYS_mmap, NULL, (size_t)size, PROT_READ | PROT_WRITE, flags, -1, 0L);
}

JNIEXPORT void JNICALL Java_Growing_fillStack(JNIEnv *jni, jclass type, jint size) {
  char room[size];
  explicit_bzero(room, size);
}
