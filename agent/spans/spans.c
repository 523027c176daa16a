#include "agent/spans/spans.h"

#include <pthread.h>

#include "agent/aggregate/aggregator.h"
#include "agent/calls/stamps.h"
#include "agent/probes/own_carrier.h"
#include "agent/spans/histograms.h"
#include "agent/spans/methods.h"
#include "agent/spans/mounts.h"
#include "agent/spans/names.h"
#include "agent/spans/nest.h"
#include "agent/spans/records.h"
#include "agent/spans/sampling.h"
#include "agent/spans/sweep.h"
#include "agent/spans/watchers.h"
#include "agent/threads/registry.h"

static const int64_t PATIENCE = 50 * MILLISECOND;
// Two JNI calls and the work in them, without the stamps, which are measured. Timing each span
// would double its cost.
enum { ESTIMATED_NS_PER_SPAN = 50 };

atomic_bool spans_api_is_used;

// The API's first call may open the store, on any thread. All else is the background thread's.
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static struct span_setting setting;
static bool may_open, is_wanted_by_api;
static atomic_bool is_reserved, has_failed;
static int64_t stamp_ns;

static struct spans_run {
  bool is_quiet;  // the store is closed, and no visit from before that is left
  bool has_stopped, has_told_of_api;
  int64_t closed_at;  // a stamp
  uint64_t counted;
  size_t paid_for_names;
} run;

uint64_t spans_counted(void) {
  return run.counted;
}

static uint32_t tid_of(struct span_own *own) {
  return thread_tid(thread_with(own));
}

static void prepare(void) {
  if (spanning_tid_of) return;
  spanning_tid_of = tid_of;
  stamps_start();
  stamp_ns = stamps_cost_ns();
}

static bool open_store(void) {
  if (is_reserved) return true;
  if (!may_open) return false;
  prepare();
  has_failed = !own_carrier_prepare() || !span_store_reserve(&setting);
  if (has_failed) return false;
  records_follow_clock();
  span_store_open();
  is_reserved = true;
  return true;
}

bool spans_open_for_methods(void) {
  pthread_mutex_lock(&opening);
  bool is_open = open_store();
  pthread_mutex_unlock(&opening);
  return is_open;
}

bool spans_open_for_api(void) {
  pthread_mutex_lock(&opening);
  bool is_ready = own_carrier_prepare() && name_table_init(&span_names, SPAN_NAMES) &&
                  name_table_init(&span_labels, SPAN_LABEL_PAIRS);
  is_wanted_by_api = is_ready;
  if (is_ready) open_store();
  pthread_mutex_unlock(&opening);
  return is_ready;
}

static void allow_opening(bool allows) {
  pthread_mutex_lock(&opening);
  may_open = allows;
  if (allows && is_wanted_by_api) open_store();
  pthread_mutex_unlock(&opening);
}

static void start(const struct source_setting *shared, const struct options *options) {
  (void)options;
  setting = (struct span_setting){shared->spare, shared->background, watchers_tell_of_activity};
  run = (struct spans_run){0};
  spans_api_is_used = false;
  allow_opening(true);
}

// Not at start-up, since it may take tens of milliseconds.
static void prepare_barrier(void) {
  static bool is_prepared;
  if (is_prepared) return;
  is_prepared = true;
  light_prepare();
  // Threads have run without the fences that they now turn out to need.
  if (light_owners_fence) clock_sleep(20 * MILLISECOND);
}

static void fence_and_note_visits(void) {
  prepare_barrier();
  light_barrier();
  struct thread *thread;
  EACH_THREAD(thread) light_note(&thread->spans.visit);
}

// False when a thread was in the middle of a visit. Its tally waits for the next call.
static bool take_removed_tallies(void) {
  bool have_all_left = true;
  struct thread *thread;
  EACH_THREAD(thread) {
    bool has_left = run.is_quiet || light_has_left(&thread->spans.visit);
    have_all_left &= has_left;
    struct span_nest *nest = nest_of(&thread->spans);
    if (!nest || !has_left) continue;
    histograms_add(thread, nest->removed, false);
    nest->removed = NULL;
  }
  return have_all_left;
}

// Gives whether there were any.
static bool remove_tallies(void) {
  bool has_any = false;
  struct thread *thread;
  EACH_THREAD(thread) {
    struct span_nest *nest = nest_of(&thread->spans);
    if (nest && !nest->removed && light_object(&thread->spans.visit)) {
      nest->removed = light_remove(&thread->spans.visit);
    }
    has_any |= nest && nest->removed;
  }
  return has_any;
}

static bool take_tallies_by(int64_t deadline) {
  while (!take_removed_tallies()) {
    if (clock_now() >= deadline) return false;
    clock_sleep(100 * MICROSECOND);
  }
  return true;
}

// Gives whether there were any. They hold the spans that had ended by `*now`.
static bool count_tallies(int64_t *now) {
  take_removed_tallies();
  *now = clock_now();
  bool has_tallies = remove_tallies();
  if (has_tallies && !run.is_quiet) fence_and_note_visits();
  if (has_tallies) take_tallies_by(clock_now() + MILLISECOND);
  run.counted += histograms_write(*now);
  return has_tallies;
}

int64_t spans_count_now(void) {
  int64_t now = clock_now();
  if (is_reserved) count_tallies(&now);
  return now;
}

static void collect_all(bool is_last) {
  int64_t now;
  bool has_tallies = count_tallies(&now);
  watchers_review_use(records_write(true, is_last) > 0 || has_tallies, now);
  POKE(span_store.has_rung, false);
}

static void settle(struct thread *thread) {
  struct span_nest *nest = nest_of(&thread->spans);
  if (!nest) return;
  histograms_add(thread, nest->removed, true);
  histograms_add(thread, light_remove(&thread->spans.visit), true);
  if (nest->has_left_slots) records_remember_thread(thread);
  span_own_forget(&thread->spans);
}

// What this takes is written before any thread's record can go, whether the run ends or not.
static bool close_store(int64_t deadline) {
  if (!is_reserved || run.is_quiet) return true;
  if (span_session()) run.closed_at = stamps_now();
  span_store_close();
  fence_and_note_visits();
  run.is_quiet = take_tallies_by(deadline);
  run.counted += histograms_write(clock_now());
  return run.is_quiet;
}

// Any open span may have ended unseen while the store was closed.
static void reopen_store(void) {
  sweep_give_up_all(run.closed_at);
  struct thread *thread;
  EACH_THREAD(thread) {
    struct span_nest *nest = nest_of(&thread->spans);
    if (nest) nest_become(nest, 0);
  }
  span_store_open();
}

// An attempt to end the run has failed.
static void go_on_after_all(void) {
  if (!close_store(clock_now() + MILLISECOND)) return;
  run.is_quiet = false;
  if (is_reserved) reopen_store();
  allow_opening(true);
}

// Calls that began before `span` was switched off must still follow their threads.
static bool may_be_in_use(void) {
  return span_session() && (span_methods_are_on() || spans_api_is_used || spans_are_in_use());
}

static void maintain(int64_t now) {
  (void)now;
  if (!may_open) go_on_after_all();
  if (!is_reserved) return;
  mounts_review(may_be_in_use);
  if (sweep_is_due()) records_write(false, false);
}

static int64_t cost_ns(void) {
  return is_reserved ? (int64_t)run.counted * (2 * stamp_ns + ESTIMATED_NS_PER_SPAN) : 0;
}

// The API's names outlast the run, so they cannot be made to wait for it.
static void pay_for_names(void) {
  size_t used = name_table_memory(&span_names) + name_table_memory(&span_labels);
  if (quota_take(&span_store.quota, used - run.paid_for_names)) run.paid_for_names = used;
}

static void publish(int64_t now) {
  (void)now;
  if (atomic_exchange(&has_failed, false)) {
    aggregator_warn("note.span", "Spans are off: there is no memory for them. Raise memory.");
  }
  if (!is_reserved) return;
  if (!run.has_stopped) collect_all(false);
  pay_for_names();
  if (spans_api_is_used && !run.has_told_of_api) aggregator_set_number("span.enabled", 1);
  run.has_told_of_api = spans_api_is_used;
  if (!run.has_told_of_api && !span_methods) return;
  aggregator_set_counter("cost.span_ns", (uint64_t)cost_ns());
  aggregator_set_counter("lost.spans", PEEK(span_store.losses[LOST_SPANS]));
  aggregator_set_counter("lost.span_labels", PEEK(span_store.losses[LOST_LABELS]));
  aggregator_set_counter("lost.span_moves", PEEK(span_store.losses[LOST_MOVES]));
}

static bool try_to_stop(int64_t deadline) {
  allow_opening(false);
  return close_store(deadline);
}

static void stop(void) {
  try_to_stop(clock_now() + PATIENCE);
  if (is_reserved) collect_all(true);
  run.has_stopped = true;
}

static void release(void) {
  if (!is_reserved) return;
  mounts_review(may_be_in_use);
  span_methods_release();
  struct thread *thread;
  EACH_THREAD(thread) span_own_forget(&thread->spans);
  span_store_release();
  watchers_forget_use();
  is_reserved = false;
}

static size_t memory(void) {
  return is_reserved ? quota_taken(&span_store.quota) : 0;
}

const struct source spans_source = {
    .event = EVENT_SPAN,
    .start = start,
    .settle = settle,
    .maintain = maintain,
    .publish = publish,
    .try_to_stop = try_to_stop,
    .stop = stop,
    .release = release,
    .memory = memory,
    .exact_cost_ns = cost_ns,
};
