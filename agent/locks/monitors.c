#include "agent/locks/monitors.h"

#include "agent/jvm/jvm.h"
#include "agent/locks/tokens.h"
#include "agent/locks/waiter.h"
#include "agent/locks/waits.h"
#include "agent/os/clock.h"

static jfieldID id_field;

// 0 while the thread is attaching to the JVM. HotSpot reads the field without entering the VM.
static uint64_t id_of(JNIEnv *jni, jthread thread) {
  return thread ? (uint64_t)(*jni)->GetLongField(jni, thread, id_field) : 0;
}

void JNICALL monitors_on_enter(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor) {
  (void)env;
  int64_t start = clock_now();
  uint64_t id = id_of(jni, thread);
  if (!id || !monitor || !waits_enter()) return;
  char *held;
  struct text lock = waiter_class_name((*jni)->GetObjectClass(jni, monitor), &held);
  waits_abandon(tokens_put(id, waiter_begin(jni, thread, lock, start)));
  waits_leave();
  jvm_free(held);
}

void JNICALL monitors_on_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor) {
  (void)env, (void)monitor;
  uint64_t id = id_of(jni, thread);
  if (id) waits_end(tokens_take(id), clock_now());
}

static bool set_event(jvmtiEnv *env, jvmtiEvent event, jvmtiEventMode mode) {
  return (*env)->SetEventNotificationMode(env, mode, event, NULL) == JVMTI_ERROR_NONE;
}

// The end comes first, so that no wait begins whose end would go untold.
bool monitors_begin(jvmtiEnv *env, JNIEnv *jni) {
  if (!id_field) {
    jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
    id_field = type ? (*jni)->GetFieldID(jni, type, "tid", "J") : NULL;
    (*jni)->ExceptionClear(jni);
  }
  return id_field &&
         !(*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_generate_monitor_events = 1}) &&
         set_event(env, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, JVMTI_ENABLE) &&
         set_event(env, JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_ENABLE);
}

void monitors_end(jvmtiEnv *env) {
  set_event(env, JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_DISABLE);
  set_event(env, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, JVMTI_DISABLE);
}
