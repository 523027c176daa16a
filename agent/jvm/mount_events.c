#include "agent/jvm/mount_events.h"

#include <string.h>

static _Atomic(jfieldID) thread_id;

static void release(jvmtiEnv *env, void *memory) {
  if (memory) (*env)->Deallocate(env, memory);
}

static bool set(jvmtiEnv *env, jint index, jvmtiExtensionEvent callback) {
  // Not asked for where there is no such event: an older JVM may read the bit as another.
  if (callback)
    (*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_support_virtual_threads = 1});
  (*env)->SetExtensionEventCallback(env, index, callback);
  return (*env)->SetEventNotificationMode(env, callback ? JVMTI_ENABLE : JVMTI_DISABLE,
                                          (jvmtiEvent)index, NULL) == JVMTI_ERROR_NONE;
}

// FindClass would ask the class loader of a native method's class.
static void find_thread_id(jvmtiEnv *env, JNIEnv *jni) {
  jthread self = NULL;
  if ((*env)->GetCurrentThread(env, &self) || !self) return;
  jfieldID field = (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, self), "tid", "J");
  if (field) thread_id = field;
  (*jni)->ExceptionClear(jni);
}

bool mount_events_set(jvmtiEnv *env, JNIEnv *jni, jvmtiExtensionEvent on_mount,
                      jvmtiExtensionEvent on_unmount) {
  if (!thread_id) find_thread_id(env, jni);
  jint count = 0, done = 0;
  jvmtiExtensionEventInfo *events = NULL;
  if (!thread_id || (*env)->GetExtensionEvents(env, &count, &events)) return false;
  for (jvmtiExtensionEventInfo *event = events; event < events + count; event++) {
    if (strcmp(event->id, "com.sun.hotspot.events.VirtualThreadMount") == 0) {
      done += set(env, event->extension_event_index, on_mount);
    } else if (strcmp(event->id, "com.sun.hotspot.events.VirtualThreadUnmount") == 0) {
      done += set(env, event->extension_event_index, on_unmount);
    }
    for (jint i = 0; i < event->param_count; i++) release(env, event->params[i].name);
    release(env, event->params);
    release(env, event->short_description);
    release(env, event->id);
  }
  release(env, events);
  return done == 2;
}

uint64_t mount_events_thread_id(JNIEnv *jni, jthread thread) {
  return (uint64_t)(*jni)->GetLongField(jni, thread, thread_id);
}
