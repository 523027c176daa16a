#include "agent/probes/jvm_events.h"

#include <jvmti.h>
#include <stdarg.h>

#include "agent/calls/calls.h"
#include "agent/calls/stamps.h"
#include "agent/jvm/mount_events.h"
#include "agent/probes/natives.h"
#include "agent/probes/own_carrier.h"

static JavaVM *java_vm;
static jvmtiEnv *own;

static void JNICALL on_pause_start(jvmtiEnv *env) {
  (void)env;
  stamps_begin_pause();
}

static void JNICALL on_pause_end(jvmtiEnv *env) {
  (void)env;
  stamps_end_pause();
}

bool jvm_events_connect(JNIEnv *jni) {
  if (own) return true;
  if ((*jni)->GetJavaVM(jni, &java_vm) ||
      (*java_vm)->GetEnv(java_vm, (void **)&own, JVMTI_VERSION_1_2)) {
    return false;
  }
  jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = on_pause_start,
                                   .GarbageCollectionFinish = on_pause_end};
  (*own)->SetEventCallbacks(own, &callbacks, sizeof callbacks);
  (*own)->AddCapabilities(own, &(jvmtiCapabilities){.can_generate_garbage_collection_events = 1});
  return true;
}

static void set_event(jvmtiEvent event, bool on) {
  (*own)->SetEventNotificationMode(own, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

// The end stays on, so that no pause is left open.
void jvm_events_follow_pauses(bool on) {
  if (on) set_event(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, true);
  set_event(JVMTI_EVENT_GARBAGE_COLLECTION_START, on);
}

static void JNICALL on_mount(jvmtiEnv *env, ...) {
  (void)env;
  struct carrier *carrier = own_carrier();
  if (carrier) calls_switch(&natives_tracker, carrier, 0);
}

static void JNICALL on_unmount(jvmtiEnv *env, ...) {
  va_list arguments;
  va_start(arguments, env);
  JNIEnv *jni = va_arg(arguments, JNIEnv *);
  jthread thread = va_arg(arguments, jthread);
  va_end(arguments);
  struct carrier *carrier = own_carrier();
  if (!carrier) return;
  calls_switch(&natives_tracker, carrier, mount_events_thread_id(jni, thread));
}

static void release(void *memory) {
  if (memory) (*own)->Deallocate(own, memory);
}

void jvm_events_follow_carriers(JNIEnv *jni, bool on) {
  static bool is_on;
  if (on != is_on) mount_events_set(own, jni, on ? on_mount : NULL, on ? on_unmount : NULL);
  is_on = on;
}

static bool constructs(jmethodID method, struct text holder) {
  char *name = NULL;
  (*own)->GetMethodName(own, method, &name, NULL, NULL);
  bool is_constructor = name && strcmp(name, "<init>") == 0;
  release(name);
  jclass type = NULL;
  JNIEnv *jni = NULL;
  if (!is_constructor || (*java_vm)->GetEnv(java_vm, (void **)&jni, JNI_VERSION_1_6) ||
      (*own)->GetMethodDeclaringClass(own, method, &type)) {
    return false;
  }
  char *signature = NULL;
  (*own)->GetClassSignature(own, type, &signature, NULL);
  bool is_same =
      signature && text_equal((struct text){signature + 1, strlen(signature) - 2}, holder);
  release(signature);
  (*jni)->DeleteLocalRef(jni, type);
  return is_same;
}

// A constructor that is running lies a few frames down, so those are looked at first.
bool jvm_events_is_constructing(const struct method *constructor) {
  enum { PROBE_AND_CALLER = 3, FIRST_LOOK = 8, SECOND_LOOK = 56 };
  struct text holder = method_names_of(constructor).holder;
  jvmtiFrameInfo frames[SECOND_LOOK];
  jint start = PROBE_AND_CALLER;
  for (jint most = FIRST_LOOK;; most = SECOND_LOOK) {
    jint count = 0;
    jvmtiError error = (*own)->GetStackTrace(own, NULL, start, most, frames, &count);
    if (error) return error != JVMTI_ERROR_ILLEGAL_ARGUMENT;  // which is past the last frame
    for (jint i = 0; i < count; i++) {
      if (constructs(frames[i].method, holder)) return true;
    }
    if (count < most) return false;
    start += count;
  }
}
