#include "agent/nativemem/nativemem.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/hotspot/heap_range.h"
#include "agent/nativemem/blocks.h"
#include "agent/nativemem/hooks.h"
#include "agent/nativemem/imports.h"
#include "agent/nativemem/mappings.h"
#include "agent/nativemem/reporting.h"
#include "agent/nativemem/sampler.h"
#include "agent/os/own_thread.h"

static const int64_t PATIENCE = SECOND;
static const int64_t PATIENCE_AT_END = 20 * MILLISECOND;

// Asking the kernel what is resident takes a thousandth of a core at most.
enum { REST_PER_MEASUREMENT = 1000, FIRST_THINNED_INTERVAL = 4 << 10 };

static const char *const COUNTER_NAMES[TRACKER_COUNTS] = {
    [TRACKER_SAMPLES] = "nativemem.samples",
    [TRACKER_PASSED_CALLS] = "nativemem.unsampled_calls",
    [TRACKER_HOOK_NS] = "cost.hook_ns",
    [TRACKER_LOST_STACKS] = "lost.native_stacks",
    [TRACKER_LOST_CHANGES] = "lost.native_mapping_changes",
    [TRACKER_LOST_BYTES] = "lost.native_unfollowed_bytes",
};

static struct source_setting setting;

static struct run {
  struct wish {
    uint64_t interval;  // 0 for off
    uint32_t stretch;
    bool is_exact;
  } wish;
  bool was_on;
  uint64_t counts[TRACKER_COUNTS];  // of the sessions that have ended
  uint64_t thinnings;
} run;

// From being switched on to being switched off.
static struct session {
  struct tracker *tracker;
  size_t memory;
  bool is_closing;      // a thread was still inside
  bool wants_exact;     // as given
  bool is_exact;        // so far
  bool is_over_budget;  // so exactness is not tried again
  bool has_named_library;
  uint32_t thinned_rate;  // what the tables have room for; 0 until they were full
  int64_t next_measurement;
} session;

static double cost_of_counting;  // in nanoseconds a call; 0 until it is known

static void note_inexact(const char *cause, const char *effect) {
  char note[256];
  snprintf(note, sizeof note, "%s, so %s", cause, effect);
  if (session.is_exact) {
    aggregator_note(note);
    aggregator_warn("note.nativemem", note);
  } else {
    aggregator_set_property("note.nativemem", note);
  }
  session.is_exact = false;
  aggregator_set_property("nativemem.exact", "false");
}

// A block is never followed more closely than it was sampled, also while the two change.
static void apply_interval(void) {
  bool takes_all = session.wants_exact && !session.is_over_budget;
  uint64_t interval = takes_all ? INTERVAL_EXACT : run.wish.interval * run.wish.stretch;
  interval = MAX(interval, blocks_interval_of(session.thinned_rate));
  if (interval < sampler_interval()) sampler_set_interval(interval);
  atomic_store(&session.tracker->least_rate, blocks_rate_for(interval));
  atomic_store(&session.tracker->mapping_stretch, run.wish.stretch);
  sampler_set_interval(interval);
  aggregator_set_number("nativemem.interval_bytes", interval);
}

static void thin(const char *cause) {
  uint32_t rate = atomic_load(&session.tracker->least_rate) + RATES_PER_DOUBLING;
  session.thinned_rate = MIN(MAX(rate, blocks_rate_for(FIRST_THINNED_INTERVAL)), HIGHEST_RATE);
  char effect[160];
  snprintf(effect, sizeof effect,
           "native allocations are sampled, one in %" PRIu64
           " bytes, and the sizes are estimates. Raise `memory` to follow more.",
           blocks_interval_of(session.thinned_rate));
  note_inexact(cause, effect);
  apply_interval();
  blocks_thin(session.tracker, session.thinned_rate);
  run.thinnings++;
}

static bool has_too_many_sites(void) {
  const struct call_sites *sites = session.tracker->sites;
  return call_sites_count(sites) > call_sites_capacity(sites) / 4 * 3;
}

static void make_room(int64_t now) {
  struct tracker *tracker = session.tracker;
  if (atomic_exchange_explicit(&tracker->has_thinned, false, memory_order_relaxed)) {
    do {
      thin("There were more live native blocks than fit in Dunlin's memory");
    } while (block_table_count(tracker->blocks) > block_table_capacity(tracker->blocks) / 2 &&
             session.thinned_rate < HIGHEST_RATE);
  }
  if (!call_sites_are_crowded(tracker->sites)) return;
  native_recycle_sites(tracker, now);
  // Thinning does not free the sites of mappings, nor those that were only just added.
  if (has_too_many_sites() &&
      block_table_count(tracker->blocks) > call_sites_capacity(tracker->sites) / 2) {
    thin("There were more native sites with live blocks than fit in Dunlin's memory");
    native_recycle_sites(tracker, now);
  }
}

// Only what is allocated from now on is followed more closely again.
static void relax_if_empty(void) {
  const struct tracker *tracker = session.tracker;
  if (session.thinned_rate <= blocks_rate_for(FIRST_THINNED_INTERVAL) ||
      block_table_count(tracker->blocks) > block_table_capacity(tracker->blocks) / 8 ||
      call_sites_count(tracker->sites) > call_sites_capacity(tracker->sites) / 8) {
    return;
  }
  session.thinned_rate--;
  apply_interval();
}

static void take_in(int64_t now) {
  mappings_catch_up(session.tracker);
  native_report_allocations(session.tracker, now);
}

static uint64_t counted(enum tracker_count count) {
  return run.counts[count] + (session.tracker ? tracker_counted(session.tracker, count) : 0);
}

static bool is_on(void) {
  return session.tracker && !session.is_closing;
}

static void free_session(void) {
  for (int i = 0; i < TRACKER_COUNTS; i++) run.counts[i] = counted(i);
  tracker_destroy(session.tracker);
  quota_give(setting.spare, session.memory);
  session = (struct session){0};
}

static void switch_off(int64_t patience) {
  bool has_closed = sampler_close(clock_now() + patience);
  if (!session.is_closing) {
    take_in(clock_now());
    // The last sizes must be written before their levels end.
    native_measure_sites(session.tracker);
    native_report_levels(session.tracker, clock_now());
    aggregator_flush(false);
    native_close_levels(session.tracker);
    aggregator_set_number("nativemem.interval_bytes", 0);
  }
  session.is_closing = true;
  if (has_closed) free_session();
}

// Sampling gets by with less, and a smaller table is quicker.
static size_t memory_for(bool is_exact) {
  size_t share = MAX(setting.spare->limit / (is_exact ? 2 : 4), LEAST_TRACKER_MEMORY);
  return MIN(share, quota_left(setting.spare));
}

static const char *switch_on(bool is_exact) {
  size_t memory = memory_for(is_exact);
  if (memory < LEAST_TRACKER_MEMORY || !quota_take(setting.spare, memory)) {
    return "nativemem is off: there is too little room under the cap. Raise `memory`.";
  }
  heap_range_prepare();
  struct tracker *tracker = tracker_create(memory, setting.background);
  if (!tracker) {
    quota_give(setting.spare, memory);
    return "nativemem is off: the system has no memory to spare.";
  }
  session = (struct session){.tracker = tracker, .memory = memory, .is_exact = is_exact};
  if (!hooks_install()) {
    free_session();
    return "nativemem is off: this process's malloc cannot be found.";
  }
  if (run.was_on) aggregator_set_property("note.nativemem", "");
  run.was_on = true;
  aggregator_set_property("nativemem.exact", is_exact ? "true" : "false");
  sampler_open(tracker);
  return NULL;
}

static void start(const struct source_setting *shared, const struct options *options) {
  (void)options;
  setting = *shared;
  run = (struct run){0};
}

// While the last session is still closing, this waits for a later round.
static void follow_wish(void) {
  if (!run.wish.interval || session.is_closing) return;
  const char *error = is_on() ? NULL : switch_on(run.wish.is_exact);
  if (error) {
    aggregator_warn("note.nativemem", error);
    return;
  }
  session.wants_exact = run.wish.is_exact;
  if (session.wants_exact && run.wish.stretch > 1 && !session.is_over_budget) {
    session.is_over_budget = true;
    note_inexact("Following every native allocation broke the budget",
                 "they are sampled, and the sizes are estimates.");
  }
  session.is_exact &= session.wants_exact;
  aggregator_set_property("nativemem.exact", session.is_exact ? "true" : "false");
  apply_interval();
}

static void configure(const struct options *options, uint32_t stretch) {
  run.wish = (struct wish){options->native_interval_bytes, stretch, options->native_is_exact};
  // Samples do not become exact, so that starts afresh.
  bool starts_afresh = run.wish.is_exact && !session.wants_exact;
  if (session.tracker && (!run.wish.interval || starts_afresh || !sampler_interval())) {
    switch_off(PATIENCE);
  }
  follow_wish();
}

static void settle(struct thread *thread) {
  if (!is_on()) return;
  mappings_catch_up(session.tracker);
  native_report_thread(session.tracker, thread, clock_now());
}

static void maintain(int64_t now) {
  // A thread was still inside, or the run was to end and did not. Frees have been missed since.
  if (session.tracker && !sampler_interval()) {
    switch_off(0);
    follow_wish();
  }
  if (!is_on()) return;
  imports_follow_loader();
  atomic_store_explicit(&session.tracker->new_sites, 0, memory_order_relaxed);
  take_in(now);
  make_room(now);
  atomic_store_explicit(&session.tracker->may_wake, true, memory_order_relaxed);
}

static void measure_if_due(int64_t now) {
  if (now < session.next_measurement) return;
  int64_t before = clock_read(CLOCK_THREAD_CPUTIME_ID);
  native_measure_sites(session.tracker);
  session.next_measurement =
      now + (clock_read(CLOCK_THREAD_CPUTIME_ID) - before) * REST_PER_MEASUREMENT;
}

static void tell_of_gaps(void) {
  const struct tracker *tracker = session.tracker;
  if (session.is_exact && (tracker_counted(tracker, TRACKER_LOST_CHANGES) ||
                           tracker_counted(tracker, TRACKER_LOST_BYTES))) {
    note_inexact("Some mappings or blocks found no room in Dunlin's memory",
                 "native sizes are not exact. Raise `memory` to follow more.");
  }
  if (session.has_named_library || !imports_left_out()) return;
  session.has_named_library = true;
  char note[NAME_MAX + 128];
  snprintf(note, sizeof note,
           "Native allocations of %s are not followed: another allocator or tool has its calls.",
           imports_left_out());
  aggregator_warn("note.nativemem_library", note);
}

static void learn_cost_of_counting(void) {
  if (!cost_of_counting && sampler_interval() > INTERVAL_EXACT && own_thread_is_background()) {
    cost_of_counting = hooks_measure_cost();
  }
}

static void publish(int64_t now) {
  if (is_on()) {
    if (sampler_interval()) {
      imports_review();
      relax_if_empty();
    }
    measure_if_due(now);
    native_report_levels(session.tracker, now);
    tell_of_gaps();
    learn_cost_of_counting();
  }
  if (!run.was_on) return;
  for (int i = 0; i < TRACKER_COUNTS; i++) {
    double calls = i == TRACKER_HOOK_NS ? (double)counted(TRACKER_PASSED_CALLS) : 0;
    aggregator_set_counter(COUNTER_NAMES[i], counted(i) + (uint64_t)(calls * cost_of_counting));
  }
  aggregator_set_counter("nativemem.thinnings", run.thinnings);
  aggregator_set_counter("nativemem.followed",
                         is_on() ? block_table_count(session.tracker->blocks) : 0);
  aggregator_set_counter("nativemem.sites", is_on() ? call_sites_count(session.tracker->sites) : 0);
}

static bool try_to_stop(int64_t deadline) {
  return !session.tracker || sampler_close(deadline);
}

static void stop(void) {
  if (!is_on()) return;
  sampler_close(clock_now() + PATIENCE_AT_END);
  take_in(clock_now());
  if (atomic_load(&session.tracker->has_thinned)) {
    note_inexact("There were more live native blocks than fit in Dunlin's memory",
                 "the sizes are estimates.");
  }
  session.next_measurement = 0;
}

static void release(void) {
  if (session.tracker) free_session();
}

static size_t memory(void) {
  return session.tracker ? tracker_memory(session.tracker) : 0;
}

static int64_t sampling_cost_ns(void) {
  return (int64_t)counted(TRACKER_HOOK_NS);
}

const struct source nativemem_source = {
    .event = EVENT_NATIVE,
    .start = start,
    .configure = configure,
    .settle = settle,
    .maintain = maintain,
    .publish = publish,
    .try_to_stop = try_to_stop,
    .stop = stop,
    .release = release,
    .memory = memory,
    .sampling_cost_ns = sampling_cost_ns,
};
