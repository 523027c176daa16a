#include "agent/stalls/stalls.h"

#include "agent/aggregate/aggregator.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/jvm/pause_log.h"
#include "agent/os/safe_read.h"
#include "agent/stalls/run_queue.h"
#include "agent/stalls/throttling.h"
#include "agent/threads/registry.h"

static const int64_t SHORTEST_PERIOD = 500 * MILLISECOND;
static const int64_t SURVEY_PERIOD = 10 * SECOND;

static struct state {
  bool is_prepared, is_ending, has_cpu_samples;
  uintptr_t safepoint_time, safepoint_count;  // in the JVM's counters
  uint64_t reported_ns, reported_safepoints;
  int64_t due, survey_due;
  struct throttling throttling;
} state;

// The JVM's counters read as 0 once it has let go of them, as it exits.
static uint64_t take_growth(uint64_t *reported, uint64_t total) {
  uint64_t growth = total > *reported ? total - *reported : 0;
  *reported += growth;
  return growth;
}

// On Linux the counters' ticks are nanoseconds.
static void take_safepoints(uint64_t values[SAMPLE_VALUES]) {
  uint64_t ns, count;
  if (state.safepoint_time && state.safepoint_count) {
    ns = safe_read_u64(state.safepoint_time);
    count = safe_read_u64(state.safepoint_count);
  } else {
    struct pause latest = {0};
    pause_log_read(count = pause_log_latest(), &latest);
    ns = (uint64_t)latest.total_ns;
  }
  values[STALL_SAFEPOINT_NS] = take_growth(&state.reported_ns, ns);
  values[STALL_SAFEPOINTS] = take_growth(&state.reported_safepoints, count);
}

static void prepare(bool from_jvm_start) {
  state.is_prepared = true;
  state.safepoint_time = perf_counter_find("sun.rt.safepointTime");
  state.safepoint_count = perf_counter_find("sun.rt.safepoints");
  if (!from_jvm_start) take_safepoints((uint64_t[SAMPLE_VALUES]){0});
  if (!state.safepoint_time) {
    aggregator_set_property("note.stalls",
                            "Safepoints are only the GC pauses: the JVM's own counters are off, "
                            "as with -XX:-UsePerfData.");
  }
  if (!run_queue_start(from_jvm_start)) {
    aggregator_set_property("note.stalls.run_queue",
                            "Run-queue delay is not recorded: this kernel has no schedstat.");
  }
  cgroup_find_own(&state.throttling.cgroup, "cpu");
  throttling_survey(&state.throttling);
}

static void start(const struct source_setting *setting, const struct options *options) {
  (void)options;
  state = (struct state){0};
  aggregator_set_number("stalls.enabled", 1);
  if (!setting->from_jvm_start) prepare(false);
}

static void configure(const struct options *options, uint32_t stretch) {
  (void)stretch;
  state.has_cpu_samples = options->cpu_interval_ns != 0;
}

// The first flush comes soon, so that preparing stays off the JVM's start-up.
static void publish(int64_t now) {
  if (!state.is_prepared) prepare(true);
  if (now < state.due && !state.is_ending) return;
  state.due = now + SHORTEST_PERIOD;
  if (now >= state.survey_due) {
    if (!state.has_cpu_samples) registry_discover();
    throttling_survey(&state.throttling);
    // A new group has no periods until it has run for one.
    state.survey_due = state.survey_due ? now + SURVEY_PERIOD : now;
  }
  struct throttled throttled = throttling_take(&state.throttling);
  struct sample sample = {
      .time_ns = aggregator_epoch_time(now),
      .thread = aggregator_thread_group("[process]"),
      .context = CONTEXT_ROOT,
      .event = EVENT_STALL,
      .values = {[STALL_RUN_QUEUE_NS] = run_queue_take(state.has_cpu_samples, state.is_ending),
                 [STALL_THROTTLED_NS] = throttled.ns,
                 [STALL_THROTTLINGS] = throttled.times},
  };
  take_safepoints(sample.values);
  aggregator_add_sample(&sample);
}

static void stop(void) {
  state.is_ending = true;
}

const struct source stalls_source = {
    .event = EVENT_STALL,
    .thread_exiting = run_queue_thread_exiting,
    .start = start,
    .configure = configure,
    .collect = run_queue_collect,
    .settle = run_queue_settle,
    .publish = publish,
    .stop = stop,
};
