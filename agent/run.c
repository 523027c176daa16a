#include "agent/run.h"

#include <stdio.h>

#include "agent/aggregate/aggregator.h"
#include "agent/budget/budget.h"
#include "agent/capture/capture.h"
#include "agent/collector.h"
#include "agent/control/channel.h"
#include "agent/jvm/jvm.h"
#include "agent/memory_plan.h"
#include "agent/native/native.h"
#include "agent/os/warn.h"
#include "agent/sources.h"
#include "agent/status.h"
#include "agent/threads/gate.h"
#include "agent/threads/java_threads.h"
#include "agent/threads/registry.h"

// A little under a second, since flushes wait for a round.
static const int64_t FLUSH_PERIOD = 900 * MILLISECOND;
static const int64_t PATIENCE = 3 * SECOND;
static const int64_t FIRST_FLUSH = 90 * MILLISECOND;

static _Atomic(struct recorder *) recorder;  // NULL between runs
static struct options options;
static char folder[PATH_MAX];
static struct pool *blocks;
static struct quota spare;
static struct budget budget;
static int64_t next_flush;
static bool knows_java_threads, has_told_of_spans;

const struct options *run_options(void) {
  return recorder ? &options : NULL;
}

const char *run_folder(void) {
  return folder;
}

static void free_memory(void) {
  aggregator_release();
  capture_release();
  pool_destroy(blocks);
  blocks = NULL;
  struct recorder *ended = atomic_exchange(&recorder, NULL);
  if (ended) recorder_destroy(ended);
}

static bool reserve_memory(const struct memory_plan *plan) {
  blocks = pool_create(FRAME_TABLE_BLOCK_SIZE, plan->blocks / FRAME_TABLE_BLOCK_SIZE);
  recorder = recorder_create(&(struct recorder_config){
      .folder = folder,
      .start_ns = (uint64_t)clock_read(CLOCK_REALTIME),
      .disk_bytes = options.disk_bytes,
      .keep_ns = options.keep_ns,
      .memory_bytes = plan->recorder,
      .share_with_group = options.share_with_group,
      .warn = warn_user,
  });
  return blocks && recorder && aggregator_start(recorder, plan->depth, plan->aggregator) &&
         capture_reserve(plan->depth, plan->walks);
}

static struct budget_reading read_cost(void) {
  struct budget_reading reading = status_read_cost();
  reading.exact_ns = sources_exact_cost_ns(EVENT_TIME);
  reading.span_ns = sources_exact_cost_ns(EVENT_SPAN);
  sources_add_sampling_costs(reading.capture_ns);
  return reading;
}

static void configure(void) {
  status_describe_budget(options.budget_ppm, budget_longest_stretch(&budget));
  sources_configure(&options, budget.stretch);
}

static void reset_budget(void) {
  budget_reset(&budget, read_cost());
  has_told_of_spans = false;
}

// The same `out` keeps its folder, even if the JVM's working folder has gone since.
static const char *resolve_folder(const struct options *given, char resolved[PATH_MAX]) {
  if (*folder && strcmp(given->out, options.out) == 0) {
    memcpy(resolved, folder, PATH_MAX);
    return NULL;
  }
  return options_folder(given, resolved)
             ? NULL
             : "out: the path is too long, or the JVM's working folder has been deleted";
}

const char *run_check_folder(const struct options *given) {
  return resolve_folder(given, (char[PATH_MAX]){0});
}

// Nothing has watched the threads since the last run.
static void catch_up_with_threads(void) {
  registry_discover();
  collector_attend_flagged();
}

const char *run_start(JNIEnv *jni, const struct options *given, bool from_jvm_start) {
  char resolved[PATH_MAX];
  const char *error = resolve_folder(given, resolved);
  if (error) return error;
  if (registry_size()) catch_up_with_threads();
  memcpy(folder, resolved, PATH_MAX);
  options = *given;
  struct memory_plan plan = memory_plan_for(&options);
  if (!reserve_memory(&plan)) {
    free_memory();
    return "the system has no memory to spare";
  }
  registry_limit(plan.threads);
  native_limit(plan.native);
  status_start(&options, plan.depth, from_jvm_start);
  capture_start(jni, options.walker);
  // The rest is for the lists that exact timing keeps when it is off again.
  spare = (struct quota){.limit = plan.on_request / 20 * 19};
  struct source_setting setting = {
      .blocks = blocks,
      .background = channel_doorbell(),
      .site_memory = plan.sites,
      .exact_memory = plan.on_request,
      .spare = &spare,
      .depth = plan.depth,
      .from_jvm_start = from_jvm_start,
      .start_up_jni = from_jvm_start ? jni : NULL,
  };
  sources_start(&setting, &options);
  // At start-up this waits for the first round: the threads that it finds have done nothing yet.
  knows_java_threads = !from_jvm_start;
  if (knows_java_threads) java_threads_follow(jni);
  gate_open();
  reset_budget();
  configure();
  if (from_jvm_start) java_threads_follow_new(jni);
  next_flush = clock_now() + FIRST_FLUSH;
  return NULL;
}

void run_change(const struct options *given, const char *note) {
  bool same_budget = given->budget_ppm == options.budget_ppm;
  aggregator_note(note);
  if (!*options.time_patterns) budget_forget_exact(&budget, read_cost());
  options = *given;
  if (!same_budget) reset_budget();
  configure();
}

static void ask_the_jvm(void) {
  if (knows_java_threads && !capture_wants_maintenance() && !capture_start_up_has_ended()) return;
  JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
  if (!jni) return;
  if (!knows_java_threads) java_threads_follow(jni);
  knows_java_threads = true;
  capture_maintain(jni);
  jvm_leave(jni);
}

static void note_stretches(void) {
  if (budget_longest_stretch(&budget) == 1) {
    aggregator_note("The cost is within the budget: the intervals are as given again.");
    return;
  }
  const struct {
    bool is_named;
    const char *name;
    enum event_kind event;
  } sources[] = {
      {true, "CPU", EVENT_CPU},
      {true, "allocations", EVENT_ALLOC},
      {options.native_interval_bytes != 0, "native memory", EVENT_NATIVE},
      {options.wall_interval_ns != 0, "wall time", EVENT_WALL},
      {options.lock, "lock waits", EVENT_LOCK},
  };
  char note[192] = "To keep within the budget, the intervals are stretched:";
  size_t size = strlen(note);
  for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
    if (!sources[i].is_named) continue;
    size += (size_t)snprintf(note + size, sizeof note - size, " %s %ux,", sources[i].name,
                             budget.stretch[sources[i].event]);
  }
  note[size - 1] = '.';
  aggregator_note(note);
}

static void keep_within_budget(void) {
  if (!options.budget_ppm || jvm_is_collecting()) return;
  if (!budget_review(&budget, options.budget_ppm, read_cost())) return;
  note_stretches();
  configure();
  next_flush = 0;
}

static void keep_timing_within_budget(void) {
  if (!options.budget_ppm || budget_allows_exact(&budget, options.budget_ppm, read_cost())) return;
  if (!*options.time_patterns) return;
  char note[192];
  snprintf(
      note, sizeof note,
      "Method timing was switched off: it cost %u.%u%% of the program's CPU time, which breaks "
      "the budget. Time fewer methods, or raise the budget.",
      budget.exact_ppm / 10000, budget.exact_ppm / 1000 % 10);
  aggregator_note(note);
  aggregator_warn("note.time", note);
  *options.time_patterns = '\0';
  configure();
  doorbell_ring(channel_doorbell());
}

static void weigh_spans(void) {
  if (!options.budget_ppm || budget_covers_spans(&budget, options.budget_ppm, read_cost())) return;
  if (has_told_of_spans) return;
  has_told_of_spans = true;
  char note[192];
  snprintf(note, sizeof note,
           "Spans alone cost about %u.%02u%% of the program's CPU time, which breaks the budget. "
           "They stay on. Make fewer calls spans, or raise the budget.",
           budget.span_ppm / 10000, budget.span_ppm / 100 % 100);
  aggregator_note(note);
  aggregator_warn("note.span.budget", note);
}

static void flush(bool last) {
  int64_t now = clock_now();
  sources_publish(now);
  if (!last) {
    keep_timing_within_budget();
    weigh_spans();
  }
  status_publish(registry_memory() + capture_memory() + sources_memory() + native_memory() +
                     pool_high_water(blocks) * FRAME_TABLE_BLOCK_SIZE + aggregator_memory(),
                 last);
  aggregator_flush(last);
  next_flush = now + FLUSH_PERIOD;
}

void run_round(void) {
  ask_the_jvm();
  capture_refresh();
  collector_attend_flagged();
  sources_maintain(clock_now());
  keep_within_budget();
  if (clock_now() >= next_flush) flush(false);
}

void run_flush(void) {
  next_flush = 0;
  run_round();
}

void run_postpone_flush(int64_t ns) {
  next_flush += ns;
}

bool run_try_to_end(void) {
  int64_t deadline = clock_now() + PATIENCE;
  if (!gate_close(deadline) || !sources_try_to_stop(deadline)) {
    gate_open();
    return false;
  }
  run_end(0);
  return true;
}

void run_end(int64_t deadline) {
  gate_close(deadline);
  collector_attend_all();
  sources_stop();
  flush(true);
}

void run_release(void) {
  JNIEnv *jni = jvm_enter();
  sources_release();
  capture_stop();
  if (jni) {
    java_threads_let_go(jni);
    jvm_leave(jni);
  }
  free_memory();
}

void run_close_in_child(void) {
  struct recorder *current = recorder;
  if (current) recorder_close_in_child(current);
}
