#include "agent/spans/mounts.h"

#include <stdarg.h>

#include "agent/aggregate/aggregator.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/mount_events.h"
#include "agent/probes/own_carrier.h"
#include "agent/spans/watchers.h"

atomic_bool mounts_are_wanted;

// An environment has one callback for each event, and exact timing may want these too.
static jvmtiEnv *own;
static bool is_on;

void mounts_want(void) {
  if (span_session() && !atomic_exchange_explicit(&mounts_are_wanted, true, memory_order_relaxed)) {
    doorbell_ring(span_store.setting.collector);
  }
}

static void JNICALL on_mount(jvmtiEnv *env, ...) {
  va_list arguments;
  va_start(arguments, env);
  JNIEnv *jni = va_arg(arguments, JNIEnv *);
  jthread java = va_arg(arguments, jthread);
  va_end(arguments);
  struct thread *thread = own_thread_record();
  if (!thread) return;
  int64_t left_at =
      spanning_switch((struct spanner){&thread->spans, mount_events_thread_id(jni, java)});
  if (left_at) watchers_tell_of_resumption(thread, jni, left_at);
}

static void JNICALL on_unmount(jvmtiEnv *env, ...) {
  (void)env;
  struct thread *thread = own_thread_record();
  if (thread) spanning_switch((struct spanner){&thread->spans, 0});
}

void mounts_review(bool may_be_in_use) {
  if (!may_be_in_use) POKE(mounts_are_wanted, false);
  bool on = PEEK(mounts_are_wanted);
  JNIEnv *jni = on == is_on ? NULL : jvm_enter();
  if (!jni) return;
  JavaVM *vm = NULL;
  if (!own && (*jni)->GetJavaVM(jni, &vm) == JNI_OK) {
    (*vm)->GetEnv(vm, (void **)&own, JVMTI_VERSION_1_2);
  }
  bool is_set = own && mount_events_set(own, jni, on ? on_mount : NULL, on ? on_unmount : NULL);
  if (on && !is_set) {
    aggregator_warn("note.span",
                    "This JVM does not tell when a virtual thread moves, so samples on its "
                    "carriers may have the wrong span.");
  }
  is_on = on;
  jvm_leave(jni);
}
