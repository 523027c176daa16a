// An agent that only asks for a JVMTI environment, which is enough to slow virtual threads. Given
// an interval in bytes, it also has the JVM tell it of sampled allocations, and with 0 of all.
#include <jvmti.h>
#include <stdlib.h>

static void JNICALL on_allocation(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                  jclass type, jlong size) {
  (void)jvmti, (void)jni, (void)thread, (void)object, (void)type, (void)size;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  (void)reserved;
  jvmtiEnv *jvmti;
  jint error = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
  if (error || !options) return error;
  jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};
  jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_allocation};
  return (*jvmti)->AddCapabilities(jvmti, &sampler) ||
         (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
         (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)strtol(options, NULL, 10)) ||
         (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                                            NULL);
}
