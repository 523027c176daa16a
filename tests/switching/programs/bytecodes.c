// Native methods of Shopkeeper and Waiters. Java itself cannot see the bytecode that a loaded class
// runs.
#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static jvmtiEnv *env;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
  (void)reserved;
  bool has_failed = (*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION_1_2) ||
                    (*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_get_bytecodes = 1});
  return has_failed ? JNI_ERR : JNI_VERSION_1_6;
}

static uint32_t checksum_of(jmethodID method) {
  jint size = 0;
  unsigned char *code = NULL;
  if ((*env)->GetBytecodes(env, method, &size, &code)) return 0;
  uint32_t sum = 0;
  for (jint i = 0; i < size; i++) sum = sum * 31 + code[i];
  (*env)->Deallocate(env, code);
  return sum;
}

JNIEXPORT jint JNICALL Java_Shopkeeper_checksumOf(JNIEnv *jni, jclass self, jclass type) {
  (void)jni, (void)self;
  jint count = 0;
  jmethodID *methods = NULL;
  if ((*env)->GetClassMethods(env, type, &count, &methods)) abort();
  uint32_t sum = 0;
  for (jint i = 0; i < count; i++) sum += checksum_of(methods[i]);
  (*env)->Deallocate(env, (unsigned char *)methods);
  return (jint)sum;
}

JNIEXPORT jint JNICALL Java_Waiters_checksumOf(JNIEnv *jni, jclass self, jclass type) {
  return Java_Shopkeeper_checksumOf(jni, self, type);
}

JNIEXPORT void JNICALL Java_Shopkeeper_defineInBootLoader(JNIEnv *jni, jclass self,
                                                          jbyteArray file) {
  (void)self;
  jbyte *bytes = (*jni)->GetByteArrayElements(jni, file, NULL);
  (*jni)->DefineClass(jni, NULL, NULL, bytes, (*jni)->GetArrayLength(jni, file));
  (*jni)->ReleaseByteArrayElements(jni, file, bytes, JNI_ABORT);
}
