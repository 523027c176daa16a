#include "agent/timing/switcher.h"

#include <pthread.h>
#include <sys/param.h>

#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/os/own_thread.h"
#include "agent/timing/hook.h"
#include "agent/timing/in_flight.h"
#include "agent/timing/loaded.h"

// A step parses and verifies its classes, then stops the JVM to swap them.
static const int64_t AIMED_STEP = 15 * MILLISECOND;
// For a class that had passed the hook, but was not among the loaded ones yet.
static const int64_t TIME_TO_FINISH_LOADING = 10 * MILLISECOND;
enum { FIRST_BATCH = 4, CHEAP_BATCH = 12, LARGEST_BATCH = 128, LOCAL_REFERENCES = 16 };

static struct job {
  struct class_marks *marks;
  struct doorbell *when_ended;
  jint batch;
  int64_t shortest_step_ns;
  struct switch_outcome outcome;
} job;

static atomic_bool is_cancelled, has_ended;

// An old JVM goes through all its classes for each one that it swaps, and a newer one once a step.
static jint smallest_batch(void) {
  return jvm_release() >= 17 ? CHEAP_BATCH : 1;
}

// A step has a fixed cost that grows with the JVM's classes and code. Where that alone is near the
// aim, smaller steps would only mean more pauses.
static void choose_batch(jint done, int64_t took) {
  job.shortest_step_ns = MIN(job.shortest_step_ns, took);
  int64_t aim = MAX(AIMED_STEP, job.shortest_step_ns * 3 / 2);
  job.batch =
      (jint)MAX(smallest_batch(), MIN(MIN(2 * done, LARGEST_BATCH), done * aim / MAX(took, 1)));
}

static bool take_step(JNIEnv *jni, const jclass *classes, jint count, jint *reached) {
  int64_t start = clock_now();
  bool is_done = hook_retransform(jni, count, classes, reached);
  int64_t took = clock_now() - start;
  job.outcome.longest_step_ns = MAX(job.outcome.longest_step_ns, took);
  if (is_done) choose_batch(count, took);
  if (job.when_ended && is_done) clock_sleep(MIN(took / 2, AIMED_STEP));
  return is_done;
}

static bool goes_on(void) {
  return !atomic_load_explicit(&is_cancelled, memory_order_relaxed) && !jvm_is_dead();
}

// Some JVMs link all the classes first, in order, and some link each when they have read it.
static jint find_suspect(const jclass *classes, jint count, jint reached) {
  if (reached > 0) return MIN(reached, count) - 1;
  for (jint i = 0; i < count; i++) {
    jint status = 0;
    (*jvmti)->GetClassStatus(jvmti, classes[i], &status);
    if (!(status & JVMTI_CLASS_STATUS_PREPARED)) return i;
  }
  return 0;
}

// A step that fails makes no pause. It mostly fails at a class that cannot be linked, so that one
// is tried alone, and the others stay together.
static void retransform(JNIEnv *jni, jclass *classes, jint count) {
  for (jint first = 0; first < count && goes_on();) {
    jint size = MIN(job.batch, count - first), reached;
    if (take_step(jni, classes + first, size, &reached)) {
      first += size;
      continue;
    }
    jclass *place = &classes[first + find_suspect(classes + first, size, reached)];
    jclass suspect = *place;
    *place = classes[first++];
    if (size == 1 || !take_step(jni, &suspect, 1, &reached)) loaded_list_refused(suspect);
  }
}

static bool pass(JNIEnv *jni, uint32_t passed_over) {
  if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) return false;
  struct class_list chosen = {0};
  bool has_list = loaded_choose(jni, job.marks, passed_over, &chosen);
  retransform(jni, chosen.classes, chosen.count);
  loaded_release(jni, &chosen);
  (*jni)->PopLocalFrame(jni, NULL);
  return has_list && goes_on();
}

static bool switch_classes(JNIEnv *jni) {
  if (!pass(jni, 0)) return false;
  clock_sleep(TIME_TO_FINISH_LOADING);
  if (!pass(jni, CLASS_VISITED | CLASS_CURRENT)) return false;
  class_marks_forget_restored(job.marks);
  if (class_marks_current(job.marks) > 0) in_flight_list(jni);
  return true;
}

static void *work(void *unused) {
  static const char name[] = "Dunlin switch";
  pthread_setname_np(pthread_self(), name);
  JNIEnv *jni = jvm_attach_helper(name);
  job.outcome.is_complete = jni && switch_classes(jni);
  if (jni) jvm_detach_helper();
  job.outcome.cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
  struct doorbell *bell = job.when_ended;
  // Release: pairs with the acquire in switcher_has_ended.
  atomic_store_explicit(&has_ended, true, memory_order_release);
  doorbell_ring(bell);
  return unused;
}

static void begin(struct class_marks *marks, struct doorbell *when_ended, jint batch) {
  job = (struct job){marks, when_ended, batch, .shortest_step_ns = INT64_MAX / 4};
  atomic_store_explicit(&is_cancelled, false, memory_order_relaxed);
  atomic_store_explicit(&has_ended, false, memory_order_relaxed);
}

bool switcher_start(struct class_marks *marks, struct doorbell *when_ended) {
  begin(marks, when_ended, MAX(FIRST_BATCH, smallest_batch()));
  return own_thread_start(work);
}

void switcher_cancel(void) {
  atomic_store_explicit(&is_cancelled, true, memory_order_relaxed);
}

bool switcher_has_ended(struct switch_outcome *outcome) {
  // Acquire: pairs with the release in work.
  if (!atomic_load_explicit(&has_ended, memory_order_acquire)) return false;
  *outcome = job.outcome;
  return true;
}

void switcher_run_at_start_up(JNIEnv *jni, struct class_marks *marks) {
  begin(marks, NULL, LARGEST_BATCH);
  pass(jni, 0);
}
