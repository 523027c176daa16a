#include "agent/hotspot/java_thread.h"

#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "agent/hotspot/layout.h"
#include "agent/os/safe_read.h"

enum { LARGEST_JAVA_THREAD = 1 << 14 };

// Written by java_thread_start, before any handler runs.
static jfieldID address_field;
static pthread_key_t thread_key;
static uintptr_t jni_offset;
static uintptr_t jni_functions;
static uintptr_t plain_vtable;
static uint32_t not_terminated;

// HotSpot also keeps each thread under a pthread key, whose look-up, unlike that of dynamic TLS,
// never allocates.
static bool find_thread_key(uintptr_t self) {
  for (thread_key = 0; thread_key < PTHREAD_KEYS_MAX; thread_key++) {
    if ((uintptr_t)pthread_getspecific(thread_key) == self) return true;
  }
  return false;
}

bool java_thread_start(JNIEnv *jni, jobject thread) {
  address_field = (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, thread), "eetop", "J");
  if (!address_field) {
    (*jni)->ExceptionClear(jni);
    return false;
  }
  uintptr_t self = (uintptr_t)(*jni)->GetLongField(jni, thread, address_field);
  jni_offset = (uintptr_t)jni - self;
  if (jni_offset >= LARGEST_JAVA_THREAD || !find_thread_key(self)) return false;
  jni_functions = (uintptr_t)*jni;
  plain_vtable = safe_read_u64(self);
  not_terminated = safe_read_u32(self + layout.thread.terminated);
  return true;
}

// The collector's threads are under the same key. They are smaller, and what lies beyond them may
// well be a dead JavaThread's remains.
uintptr_t java_thread_current(void) {
  uintptr_t thread = (uintptr_t)pthread_getspecific(thread_key);
  if (!thread || safe_read_u64(thread) == plain_vtable) return thread;
  bool is_subclass = layout.thread.terminated > 0 &&
                     safe_read_u32(thread + layout.thread.terminated) == not_terminated &&
                     safe_read_u64(thread + jni_offset) == jni_functions;
  return is_subclass ? thread : 0;
}

JNIEnv *java_thread_current_jni(JNIEnv *from_event) {
  if (!jni_functions) return from_event;
  uintptr_t thread = java_thread_current();
  return thread ? (JNIEnv *)(thread + jni_offset) : NULL;
}

bool java_thread_events_are_costly(void) {
  return jni_functions && layout.release >= 21 && layout.release < 25;
}

uintptr_t java_thread_of_jni(JNIEnv *jni) {
  return (uintptr_t)jni - jni_offset;
}

uintptr_t java_thread_address(JNIEnv *jni, jobject thread) {
  return address_field ? (uintptr_t)(*jni)->GetLongField(jni, thread, address_field) : 0;
}

uint32_t java_thread_tid(JNIEnv *jni, jobject thread) {
  if (layout.thread.os_thread <= 0 || layout.os_thread_id == VM_ABSENT) return 0;
  uintptr_t address = java_thread_address(jni, thread);
  if (!address) return 0;
  uint32_t tid =
      safe_read_u32(safe_read_u64(address + layout.thread.os_thread) + layout.os_thread_id);
  bool ran_meanwhile = java_thread_address(jni, thread) == address;
  return ran_meanwhile ? tid : 0;
}
