#include "agent/counters/thread_starts.h"

#include "agent/counters/counts.h"
#include "agent/counters/names.h"

static jfieldID name_field;

// `pool-12-thread-3` becomes `pool-*-thread-*`, which also serves as a pattern for --thread.
static struct text without_numbers(char *name) {
  size_t size = 0;
  for (const char *next = name; *next;) {
    size_t digits = strspn(next, "0123456789");
    name[size++] = (char)(digits ? '*' : *next);
    next += digits ? digits : 1;
  }
  return size ? (struct text){name, size} : text_of("(no name)");
}

static bool is_the_agents(struct text name) {
  return text_equal(name, text_of("Dunlin")) || text_equal(name, text_of("Dunlin switch"));
}

void JNICALL thread_starts_on_start(jvmtiEnv *env, JNIEnv *jni, jthread java) {
  (void)env;
  struct thread *thread;
  if (!counts_enter(&thread)) return;
  int64_t start = clock_now();
  char name[NAME_ROOM];
  if (!is_the_agents(name_in_field(jni, java, name_field, name))) {
    counts_add(thread, &(struct counted){TITLE_THREADS, .label = without_numbers(name)}, 1);
  }
  counts_leave(thread, start, 1);
}

void thread_starts_begin(jvmtiEnv *env, JNIEnv *jni) {
  if (!name_field) name_field = name_field_of(jni, "java/lang/Thread");
  (*env)->SetEventNotificationMode(env, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START, NULL);
}

void thread_starts_end(jvmtiEnv *env) {
  (*env)->SetEventNotificationMode(env, JVMTI_DISABLE, JVMTI_EVENT_THREAD_START, NULL);
}
