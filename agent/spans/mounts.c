#include "agent/spans/mounts.h"

#include <stdarg.h>

#include "agent/aggregate/aggregator.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/mount_events.h"
#include "agent/os/clock.h"
#include "agent/probes/own_carrier.h"
#include "agent/spans/watchers.h"

// A debugger may suspend the thread that is switching.
static const int64_t PATIENCE = SECOND;

atomic_bool mounts_are_wanted;

// An environment has one callback for each event, and exact timing may want these too.
static jvmtiEnv *own;
static atomic_bool is_on, has_failed;
static _Atomic(int64_t) switching_since;  // 0 while no thread is

void mounts_want(void) {
  if (span_session() && !atomic_exchange(&mounts_are_wanted, true)) {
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

static bool should_be_on(void) {
  return mounts_are_wanted && span_session();
}

static void set_events(JNIEnv *jni, bool on) {
  JavaVM *vm = NULL;
  if (!own && (*jni)->GetJavaVM(jni, &vm) == JNI_OK) {
    (*vm)->GetEnv(vm, (void **)&own, JVMTI_VERSION_1_2);
  }
  bool is_set = own && mount_events_set(own, jni, on ? on_mount : NULL, on ? on_unmount : NULL);
  if (on && !is_set) has_failed = true;
  is_on = on;
}

// False when another thread is at it, which will see what is wanted now.
static bool follow_wish(JNIEnv *jni) {
  while (should_be_on() != is_on) {
    int64_t nobody = 0;
    if (!atomic_compare_exchange_strong(&switching_since, &nobody, clock_now())) return false;
    bool on = should_be_on();
    if (on != is_on) set_events(jni, on);
    switching_since = 0;
  }
  return true;
}

void mounts_follow_now(JNIEnv *jni) {
  if (!PEEK(mounts_are_wanted)) mounts_want();
  while (!follow_wish(jni)) {
    int64_t since = switching_since;
    if (since && clock_now() - since > PATIENCE) return;
    clock_sleep(100 * MICROSECOND);
  }
}

void mounts_review(bool (*may_be_in_use)(void)) {
  if (mounts_are_wanted && !may_be_in_use()) mounts_are_wanted = false;
  JNIEnv *jni = should_be_on() == is_on ? NULL : jvm_enter();
  if (jni) {
    follow_wish(jni);
    jvm_leave(jni);
  }
  if (atomic_exchange(&has_failed, false)) {
    aggregator_warn("note.span",
                    "This JVM does not tell when a virtual thread moves, so samples on its "
                    "carriers may have the wrong span.");
  }
}
