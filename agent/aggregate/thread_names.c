#include "agent/aggregate/thread_names.h"

#include <string.h>

#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/threads/java_threads.h"

// How long a renamed thread may keep its old name.
static const int64_t JAVA_NAME_LIFE = 200 * MILLISECOND;
static const int64_t TASK_NAME_LIFE = SECOND;

enum { LONGEST_KEPT = 255 };

static struct java_name name;

static bool read_java_name(struct thread *thread) {
  JNIEnv *jni = java_threads_holds(thread) ? jvm_enter() : NULL;
  if (!jni) return false;
  bool found = java_threads_read_name(jni, thread, &name);
  jvm_leave(jni);
  return found;
}

struct text thread_names_current(struct thread *thread) {
  thread->name.is_java = read_java_name(thread);
  if (thread->name.is_java) return java_name_as_text(&name);
  if (thread->name.kept) return text_of(thread->name.kept);
  task_name(thread_tid(thread), thread->name.of_task);
  return text_of(*thread->name.of_task ? thread->name.of_task : "[unnamed]");
}

static bool may_have_changed(struct thread *thread, int64_t time) {
  if (!java_threads_holds(thread)) return time > thread->name.read_at + TASK_NAME_LIFE;
  // So far it has its creator's name. That is worth waiting out a pause, as a first reading is.
  if (!thread->name.is_java) return true;
  return time > thread->name.read_at + JAVA_NAME_LIFE && !jvm_is_collecting();
}

uint32_t thread_names_id(struct recorder *recorder, uint32_t generation, struct thread *thread,
                         int64_t time) {
  if (!thread) return recorder_thread(recorder, 0, text_of("[other threads]"));
  if (thread->name.generation != generation || may_have_changed(thread, time)) {
    thread->name.id = recorder_thread(recorder, thread_tid(thread), thread_names_current(thread));
    thread->name.generation = generation;
    thread->name.read_at = clock_now();
  }
  return thread->name.id;
}

bool thread_names_release(struct thread *thread) {
  if (!java_threads_holds(thread)) return true;
  JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
  if (!jni) return false;
  if (!thread->ended && java_threads_read_name(jni, thread, &name)) {
    struct text text = java_name_as_text(&name);
    thread->name.kept = strndup(text.bytes, text.size < LONGEST_KEPT ? text.size : LONGEST_KEPT);
    thread->name.generation = 0;
  }
  java_threads_release(jni, thread);
  jvm_leave(jni);
  return true;
}
