#include "agent/probes/probes.h"

#include <stdlib.h>

#include "agent/aggregate/aggregator.h"
#include "agent/bytecode/probe_class.h"
#include "agent/calls/stamps.h"
#include "agent/jvm/jvm.h"
#include "agent/probes/collection.h"
#include "agent/probes/costs.h"
#include "agent/probes/jvm_events.h"
#include "agent/probes/natives.h"
#include "agent/probes/own_carrier.h"
#include "agent/threads/registry.h"

// A tag that no id matches.
static const uint32_t REHEARSAL_TAG = METHOD_EPOCHS;
// When contexts come faster than they can be recorded, this bounds the background thread's load.
enum { REST_PER_WORK = 3 };

static struct tracker *const tracker = &natives_tracker;
static enum { RELEASED, RESERVED, OPEN, CLOSING } state;
static struct harvest harvest = {.tracker = &natives_tracker};
static uint32_t *path;
static bool is_starting_up, was_opened, has_late_tables;
static int64_t rest_until;

void probes_start_run(void) {
  harvest.totals = (struct harvest_totals){0};
  POKE(tracker->calls_without_frame, 0);
  POKE(tracker->calls_without_table, 0);
  was_opened = false;
}

bool probes_define(JNIEnv *jni) {
  return natives_define(jni);
}

const char *probes_reserve(JNIEnv *jni, const struct source_setting *setting, size_t memory,
                           uint32_t depth) {
  static bool is_prepared;
  if (!natives_define(jni) || !jvm_events_connect(jni)) {
    return "the JVM refuses the probes' class";
  }
  if (!is_prepared) {
    light_prepare();
    stamps_start();
    is_prepared = true;
  }
  path = calloc(depth, sizeof *path);
  struct tracker_setting tracking = {memory - depth * sizeof *path, depth, setting->background,
                                     jvm_events_is_constructing, setting->spare};
  if (!path || memory <= depth * sizeof *path || !tracker_reserve(tracker, &tracking)) {
    free(path);
    return "there is no memory for its tables";
  }
  is_starting_up = setting->start_up_jni != NULL;
  state = RESERVED;
  return NULL;
}

struct methods *probes_methods(void) {
  return tracker->methods;
}

static void forget_cpu_clock(struct thread *thread) {
  POKE(thread->timing.cpu_clock, 0);
  POKE(thread->timing.is_carrying, false);
}

void probes_open(JNIEnv *jni, bool with_cpu_clock) {
  if (state == OPEN && with_cpu_clock == PEEK(tracker->reads_cpu_clock)) return;
  if (state == OPEN) {
    collection_take_tables(&harvest, 0);
  } else {
    jvm_events_follow_pauses(true);
    tracker_open(tracker, REHEARSAL_TAG);
  }
  registry_each(forget_cpu_clock);
  POKE(tracker->reads_cpu_clock, with_cpu_clock);
  jvm_events_follow_carriers(jni, with_cpu_clock);
  costs_start(jni, &harvest, is_starting_up);
  is_starting_up = false;
  tracker_open(tracker, tracker->session);
  aggregator_set_property("time.stamps", stamps.scale ? "cycle counter" : "monotonic clock");
  state = OPEN;
  was_opened = true;
}

bool probes_close(int64_t deadline) {
  if (state != OPEN && state != CLOSING) return true;
  tracker_close(tracker);
  bool is_quiet = collection_take_tables(&harvest, deadline);
  if (state == OPEN) collection_claim_running(&harvest, path, true);
  if (is_quiet) collection_settle_all(&harvest);
  state = is_quiet ? RESERVED : CLOSING;
  return is_quiet;
}

void probes_release(void) {
  if (state == RELEASED) return;
  JNIEnv *jni = jvm_enter();
  if (jni) {
    jvm_events_follow_pauses(false);
    jvm_events_follow_carriers(jni, false);
    jvm_leave(jni);
  }
  tracker_release(tracker);
  free(path);
  state = RELEASED;
}

void probes_thread_exiting(struct thread *thread) {
  (void)thread;
  own_carrier_leave();
}

void probes_settle(struct thread *thread) {
  if (state == OPEN || state == CLOSING) collection_settle(&harvest, thread);
}

static void take_tables(void) {
  int64_t start = clock_now();
  has_late_tables = !collection_take_tables(&harvest, 0);
  int64_t end = clock_now();
  rest_until = end + (end - start) * REST_PER_WORK;
}

void probes_maintain(int64_t now) {
  if (state != OPEN) return;
  costs_settle(&harvest);
  if (now < rest_until) return;
  if (tracker_is_crowded(tracker)) {
    take_tables();
  } else if (has_late_tables) {
    has_late_tables = !collection_take_late_tables(&harvest);
  }
}

static void publish_counters(void) {
  const struct harvest_totals *totals = &harvest.totals;
  const struct calibration *costs = &harvest.calibration;
  const struct {
    const char *name;
    uint64_t value;
  } counters[] = {
      {"time.inner_ps", (uint64_t)costs->wall.inner_ps},
      {"time.outer_ps", (uint64_t)costs->wall.outer_ps},
      {"time.cpu_inner_ps", (uint64_t)costs->cpu.inner_ps},
      {"time.cpu_outer_ps", (uint64_t)costs->cpu.outer_ps},
      {"time.repaired_exits", totals->counts[CALLS_REPAIRED]},
      {"time.peak_depth", totals->peak_depth},
      {"time.context_lookups", totals->calls},
      {"time.context_misses", totals->nodes},
      {"time.stack_lookups", totals->counts[STACK_LOOKUPS]},
      {"time.stack_misses", totals->counts[STACK_MISSES]},
      {"cost.probe_ns", (uint64_t)totals->cost_ns},
      {"lost.time_contexts", totals->calls_in_overflow},
      {"lost.time_durations",
       totals->counts[CALLS_NOT_IN_HISTOGRAM] + PEEK(tracker->calls_without_table)},
      {"lost.time_stacks", PEEK(tracker->calls_without_frame)},
  };
  for (size_t i = 0; i < sizeof counters / sizeof *counters; i++) {
    aggregator_set_counter(counters[i].name, counters[i].value);
  }
}

void probes_publish(int64_t now) {
  (void)now;
  if (state == OPEN) {
    costs_follow(&harvest);
    take_tables();
    collection_claim_running(&harvest, path, false);
  }
  if (was_opened) publish_counters();
}

size_t probes_memory(void) {
  return quota_taken(&tracker->quota);
}

int64_t probes_cost_ns(void) {
  return harvest.totals.cost_ns;
}

bool probes_need(struct text holder, struct text name) {
  if (text_equal(holder, text_of("java/lang/Thread"))) {
    return text_equal(name, text_of("getId")) || text_equal(name, text_of("threadId"));
  }
  return text_equal(holder, text_of(PROBE_CLASS)) || text_equal(holder, text_of("dunlin/Binder")) ||
         text_equal(holder, text_of(COUNTER_CLASS)) || text_equal(holder, text_of(LOCK_CLASS)) ||
         text_starts_with(holder, "dunlin/api/") ||
         text_starts_with(holder, "java/lang/VirtualThread") ||
         text_starts_with(holder, "jdk/internal/vm/Continuation");
}
