#include "agent/threads/java_threads.h"

#include "agent/hotspot/java_thread.h"
#include "agent/jvm/jvm.h"
#include "agent/threads/registry.h"

static jfieldID name_field;

static jthread java_of(struct thread *thread) {
  // Acquire: pairs with the release in tie.
  return atomic_load_explicit(&thread->java, memory_order_acquire);
}

// A thread that attaches again, as `main` does to destroy the JVM, keeps its first name.
static void tie(JNIEnv *jni, struct thread *thread, jthread java) {
  atomic_store_explicit(&thread->java_thread, java_thread_address(jni, java), memory_order_relaxed);
  if (java_of(thread) || thread_is(thread, THREAD_LEFT_JAVA)) return;
  void *none = NULL;
  jobject reference = (*jni)->NewGlobalRef(jni, java);
  // Release: pairs with the acquire in java_of.
  if (!atomic_compare_exchange_strong_explicit(&thread->java, &none, reference,
                                               memory_order_release, memory_order_relaxed)) {
    (*jni)->DeleteGlobalRef(jni, reference);
  }
}

void JNICALL java_threads_on_start(jvmtiEnv *env, JNIEnv *jni, jthread java) {
  (void)env;
  struct thread *thread = registry_self();
  if (!thread) return;
  atomic_store_explicit(&thread->jni, jni, memory_order_relaxed);
  tie(jni, thread, java);
}

void JNICALL java_threads_on_end(jvmtiEnv *env, JNIEnv *jni, jthread java) {
  (void)env, (void)jni, (void)java;
  struct thread *thread = registry_self();
  if (!thread) return;
  atomic_store_explicit(&thread->jni, NULL, memory_order_relaxed);
  thread_becomes(thread, THREAD_LEFT_JAVA);
  registry_flag(thread);
}

static void find_name_field(JNIEnv *jni) {
  jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
  name_field = type ? (*jni)->GetFieldID(jni, type, "name", "Ljava/lang/String;") : NULL;
  (*jni)->ExceptionClear(jni);
}

static void set_events(bool on) {
  // Without it, a native thread that has detached keeps its java.lang.Thread until it exits.
  jvm_set_event(JVMTI_EVENT_THREAD_END, on && !java_thread_events_are_costly());
  jvm_set_event(JVMTI_EVENT_THREAD_START, on);
}

void java_threads_follow_new(JNIEnv *jni) {
  jthread current = NULL;
  find_name_field(jni);
  set_events(true);
  if ((*jvmti)->GetCurrentThread(jvmti, &current)) return;
  java_threads_on_start(jvmti, jni, current);
}

void java_threads_let_go(JNIEnv *jni) {
  set_events(false);
  struct thread *thread;
  for (size_t i = 0; (thread = registry_record(i)); i++) {
    atomic_store_explicit(&thread->jni, NULL, memory_order_relaxed);
    java_threads_release(jni, thread);
  }
}

void java_threads_follow(JNIEnv *jni) {
  find_name_field(jni);
  set_events(true);
  jint count = 0;
  jthread *all = NULL;
  if ((*jvmti)->GetAllThreads(jvmti, &count, &all) != JVMTI_ERROR_NONE) return;
  (*jni)->EnsureLocalCapacity(jni, count);
  (*jni)->ExceptionClear(jni);
  for (jint i = 0; i < count; i++) {
    uint32_t tid = java_thread_tid(jni, all[i]);
    struct thread *thread = tid ? registry_add(tid) : NULL;
    if (thread) tie(jni, thread, all[i]);
    (*jni)->DeleteLocalRef(jni, all[i]);
  }
  jvm_free(all);
}

// Not GetThreadInfo, which since JDK 21 stops every virtual thread from mounting while it runs.
bool java_threads_read_name(JNIEnv *jni, struct thread *thread, struct java_name *name) {
  enum { MOST_BYTES_PER_CHAR = 3 };
  jthread java = java_of(thread);
  jstring text = java && name_field ? (*jni)->GetObjectField(jni, java, name_field) : NULL;
  if (!text) return false;
  jsize length = (*jni)->GetStringLength(jni, text);
  if (length >= JAVA_NAME_CAPACITY || (*jni)->GetStringUTFLength(jni, text) >= JAVA_NAME_CAPACITY) {
    length = JAVA_NAME_CAPACITY / MOST_BYTES_PER_CHAR - 1;
  }
  name->bytes[0] = '\0';
  (*jni)->GetStringUTFRegion(jni, text, 0, length, name->bytes);
  name->size = strlen(name->bytes);
  return true;
}

uintptr_t java_threads_address(JNIEnv *jni, struct thread *thread) {
  jthread java = java_of(thread);
  return java ? java_thread_address(jni, java) : 0;
}

void java_threads_release(JNIEnv *jni, struct thread *thread) {
  // Acquire: pairs with the release in tie.
  jthread java = atomic_exchange_explicit(&thread->java, NULL, memory_order_acquire);
  if (java) (*jni)->DeleteGlobalRef(jni, java);
}

bool java_threads_holds(struct thread *thread) {
  return java_of(thread) != NULL;
}
