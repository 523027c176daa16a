#include "agent/aggregate/thread_names.h"

#include <stdio.h>

#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/threads/java_threads.h"

// How long a renamed thread may keep its old name. The JVM's own threads are named only once.
static const int64_t JAVA_NAME_LIFE = 200 * MILLISECOND;
static const int64_t TASK_NAME_LIFE = SECOND;

static struct java_name name;

static bool read_java_name(struct thread *thread) {
  JNIEnv *jni = java_threads_holds(thread) ? jvm_enter() : NULL;
  if (!jni) return false;
  bool found = java_threads_read_name(thread, &name);
  jvm_leave(jni);
  return found;
}

static struct text current_name(struct thread *thread) {
  if (read_java_name(thread)) return java_name_as_text(&name);
  if (!thread_is(thread, THREAD_LEFT_JAVA)) task_name(thread_tid(thread), thread->name.of_task);
  return text_of(*thread->name.of_task ? thread->name.of_task : "[unnamed]");
}

static bool may_have_changed(struct thread *thread, int64_t time) {
  if (java_threads_holds(thread)) {
    return time > thread->name.read_at + JAVA_NAME_LIFE && !jvm_is_collecting();
  }
  return time > thread->name.read_at + TASK_NAME_LIFE && !thread_is(thread, THREAD_LEFT_JAVA);
}

uint32_t thread_names_id(struct recorder *recorder, struct thread *thread, int64_t time) {
  if (!thread) return recorder_thread(recorder, 0, text_of("[other threads]"));
  uint32_t generation = recorder_generation(recorder);
  if (thread->name.generation != generation || may_have_changed(thread, time)) {
    thread->name.id = recorder_thread(recorder, thread_tid(thread), current_name(thread));
    thread->name.generation = generation;
    thread->name.read_at = clock_now();
  }
  return thread->name.id;
}

bool thread_names_release(struct thread *thread) {
  if (!java_threads_holds(thread)) return true;
  JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
  if (!jni) return false;
  if (!thread->ended && java_threads_read_name(thread, &name)) {
    struct text text = java_name_as_text(&name);
    snprintf(thread->name.of_task, TASK_NAME_SIZE, "%.*s", (int)text.size, text.bytes);
  }
  java_threads_release(jni, thread);
  jvm_leave(jni);
  return true;
}
