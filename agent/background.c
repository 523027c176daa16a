#include "agent/background.h"

#include <pthread.h>
#include <sys/param.h>

#include "agent/aggregate/frames.h"
#include "agent/capture/capture.h"
#include "agent/collector.h"
#include "agent/control/channel.h"
#include "agent/jvm/jvm.h"
#include "agent/os/own_thread.h"
#include "agent/requests.h"
#include "agent/run.h"
#include "agent/threads/registry.h"
#include "agent/trial.h"
#include "lockfree/site_table.h"

// Each round starts with cold caches, so few are cheaper. But frames must be named before the JVM
// frees their code, and native threads found while they live. Rounds are quick while either
// happens.
static const int64_t ROUND = 250 * MILLISECOND;
static const int64_t QUICK_ROUND = 50 * MILLISECOND;
static const int64_t QUICK_SPELL = 500 * MILLISECOND;
static const int64_t ROUND_BETWEEN_RUNS = 2 * SECOND;
static const int64_t LONGEST_PAUSE = 60 * SECOND;
static const int64_t LONGEST_EXIT_DELAY = 2 * SECOND;
static const int64_t PATIENCE_AT_EXIT = 50 * MILLISECOND;

static size_t native_share;
static atomic_bool finishing;
static struct doorbell finished;

static int64_t round_after(int64_t now) {
  static int64_t quick_until;
  static uint64_t changes_seen;
  if (!run_options()) return now + ROUND_BETWEEN_RUNS;
  uint64_t changes = frames_unloaded() + registry_discovered();
  if (changes > changes_seen) quick_until = now + QUICK_SPELL;
  changes_seen = changes;
  return now + (now < quick_until ? QUICK_ROUND : ROUND);
}

// False when the process ends. A trial's own requests start no round, and its pauses delay the
// next.
static bool await_round(int64_t due) {
  for (trial_take_delay();; due += trial_take_delay()) {
    int64_t wake_at = trial_is_paused() ? clock_now() + LONGEST_PAUSE : due;
    doorbell_wait(channel_doorbell(), MIN(wake_at, requests_next_expiry()));
    if (atomic_load_explicit(&finishing, memory_order_relaxed)) return false;
    if (!requests_serve()) return true;
  }
}

static void *work(void *unused) {
  pthread_setname_np(pthread_self(), "Dunlin");
  own_thread_become_background();
  site_table_join();
  capture_find_libraries(native_share);
  registry_discover();
  for (int64_t due = clock_now() + QUICK_ROUND; await_round(due); due = round_after(clock_now())) {
    if (run_options()) {
      trial_run_round();
    } else {
      collector_attend_flagged();
    }
  }
  if (run_options()) run_end(clock_now() + PATIENCE_AT_EXIT);
  jvm_detach();
  site_table_leave();
  doorbell_ring(&finished);
  return unused;
}

bool background_start(size_t native_memory) {
  native_share = native_memory;
  return own_thread_start(work);
}

void background_finish(void) {
  // The doorbell orders this store before the background thread's load.
  if (atomic_exchange_explicit(&finishing, true, memory_order_relaxed)) return;
  doorbell_ring(channel_doorbell());
  doorbell_wait(&finished, clock_now() + LONGEST_EXIT_DELAY);
}
