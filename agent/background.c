#include "agent/background.h"

#include <pthread.h>
#include <signal.h>

#include "agent/aggregate/aggregator.h"
#include "agent/aggregate/frames.h"
#include "agent/aggregate/thread_names.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/frame_sizes.h"
#include "agent/jvm/jvm.h"
#include "agent/native/native.h"
#include "agent/os/clock.h"
#include "agent/sources.h"
#include "agent/status.h"
#include "agent/threads/java_threads.h"
#include "agent/threads/registry.h"

enum { STACK_SIZE = 1 << 20 };
// Each round starts with cold caches, so few are cheaper. But frames must be named before the JVM
// frees their code, and native threads found while they live. Rounds are quick while either
// happens.
static const int64_t ROUND = 250 * MILLISECOND;
static const int64_t QUICK_ROUND = 50 * MILLISECOND;
static const int64_t QUICK_SPELL = 500 * MILLISECOND;
static const int64_t FLUSH_PERIOD = SECOND;
static const int64_t LONGEST_EXIT_DELAY = 2 * SECOND;

static struct source_setting setting;
static size_t native_share;
static atomic_bool finishing;
static struct doorbell finished;
static bool adopted_threads;

static void end_thread(struct thread *thread) {
  if (!thread->ended) sources_settle(thread);
  thread->ended = true;
}

static bool collect_from(struct thread *thread) {
  aggregator_make_room();
  status_take_counts(thread);
  return sources_collect(thread);
}

// True when nothing is left to do for this thread until it is flagged again.
static bool attend(struct thread *thread) {
  bool exited = thread_is(thread, THREAD_EXITED);
  bool left_java = thread_is(thread, THREAD_LEFT_JAVA);
  if (!collect_from(thread)) return false;
  if (exited) end_thread(thread);
  if ((exited || left_java) && !thread_names_release(thread)) return false;
  if (!exited) return true;
  if (registry_read_clock(thread) >= 0) return false;
  registry_remove(thread);
  return true;
}

static void attend_or_retry(struct thread *thread) {
  if (!attend(thread)) registry_flag(thread);
}

static void ask_the_jvm(void) {
  if (adopted_threads && !capture_wants_maintenance() && !capture_start_up_has_ended()) return;
  JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
  if (!jni) return;
  if (!adopted_threads) java_threads_adopt_all(jni);
  adopted_threads = true;
  capture_maintain(jni);
  jvm_leave(jni);
}

static size_t memory_in_use(void) {
  return registry_memory() + capture_memory() + sources_memory() + native_memory() +
         pool_high_water(setting.blocks) * FRAME_TABLE_BLOCK_SIZE + aggregator_memory();
}

static void flush(bool last) {
  sources_publish(clock_now(), last);
  status_publish(memory_in_use());
  aggregator_flush(last);
}

static void collect_and_end(struct thread *thread) {
  collect_from(thread);
  end_thread(thread);
}

static int64_t round_after(int64_t now) {
  static int64_t quick_until;
  static uint64_t changes_seen;
  uint64_t changes = frames_unloaded() + registry_discovered();
  if (changes > changes_seen) quick_until = now + QUICK_SPELL;
  changes_seen = changes;
  return now + (now < quick_until ? QUICK_ROUND : ROUND);
}

static void record_until_finished(void) {
  sources_maintain(clock_now());
  int64_t next_round = clock_now() + QUICK_ROUND;
  int64_t next_flush = next_round + QUICK_ROUND;
  for (;;) {
    doorbell_wait(setting.background, next_round);
    if (atomic_load_explicit(&finishing, memory_order_relaxed)) return;
    ask_the_jvm();
    if (capture_reads_memory()) native_refresh();
    registry_each_flagged(attend_or_retry);
    int64_t now = clock_now();
    frame_sizes_maintain(now);
    sources_maintain(now);
    if (now >= next_flush) {
      flush(false);
      next_flush = now + FLUSH_PERIOD - ROUND / 2;
    }
    if (now >= next_round) next_round = round_after(now);
  }
}

static void *run(void *unused) {
  pthread_setname_np(pthread_self(), "Dunlin");
  if (capture_reads_memory() && native_start(native_share))
    native_keep((uintptr_t)(*jvmti)->Allocate);
  record_until_finished();
  registry_discover();
  sources_stop();
  registry_each(collect_and_end);
  flush(true);
  jvm_detach();
  doorbell_ring(&finished);
  return unused;
}

bool background_start(const struct source_setting *shared, size_t native_memory) {
  setting = *shared;
  native_share = native_memory;
  // The application's signals must not come here. This thread is sampled like any other.
  sigset_t blocked;
  sigset_t earlier;
  sigfillset(&blocked);
  const int needed[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, setting.options->signal};
  for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) sigdelset(&blocked, needed[i]);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
  int error = pthread_create(&thread, &attributes, run, NULL);
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

void background_finish(void) {
  // The doorbell orders this store before the background thread's load.
  if (atomic_exchange_explicit(&finishing, true, memory_order_relaxed)) return;
  doorbell_ring(setting.background);
  doorbell_wait(&finished, clock_now() + LONGEST_EXIT_DELAY);
}
