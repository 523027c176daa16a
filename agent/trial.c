#include "agent/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/aggregate/aggregator.h"
#include "agent/control/channel.h"
#include "agent/jvm/jvm.h"
#include "agent/run.h"
#include "agent/sources.h"
#include "agent/spans/histograms.h"
#include "agent/spans/names.h"
#include "agent/spans/spans.h"
#include "agent/timing/selection.h"
#include "lockfree/log_buckets.h"

enum { DURATIONS_SIZE = REQUEST_OPTIONS_SIZE - 1024, LONGEST_PAIR = 32 };

static struct selection progress_methods;
static int64_t paused_at;  // 0 while sampling runs
static int64_t delay_ns, rounds_cpu_ns;
static uint64_t capture_ns, peak_memory;  // as of the last round

static struct progress {
  uint64_t calls, ns;
  uint64_t counts[LOG_BUCKETS];
} progress;

static void count_progress(uint32_t name, const struct histogram *histogram, uint64_t ns) {
  const struct method *method = span_name_method(name);
  if (!method) return;
  struct method_names names = method_names_of(method);
  if (!selection_has(&progress_methods, names.holder, names.name, names.descriptor)) return;
  progress.ns += ns;
  for (size_t i = 0; i < histogram->bucket_count; i++) {
    progress.calls += histogram->buckets[i].count;
    progress.counts[histogram->buckets[i].bucket] += histogram->buckets[i].count;
  }
}

// The thread's own counter would include the switching, and that of spans the progress method.
static void note_fact(const char *key, const char *value) {
  if (strcmp(key, "memory.peak_bytes") == 0) peak_memory = strtoull(value, NULL, 10);
  if (text_starts_with(text_of(key), "cost.") && strcmp(key, "cost.thread_ns") != 0 &&
      strcmp(key, "cost.span_ns") != 0) {
    capture_ns += strtoull(value, NULL, 10);
  }
}

static void note_costs(void) {
  capture_ns = 0;
  aggregator_each_fact(note_fact);
}

static void add_number(const char *key, uint64_t value) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, value);
  channel_add_fact(key, digits);
}

static void add_reading(void) {
  static char durations[DURATIONS_SIZE];
  add_number("process_cpu_ns", clock_read(CLOCK_PROCESS_CPUTIME_ID));
  add_number("time_ns", spans_count_now());
  add_number("agent_cpu_ns", rounds_cpu_ns + capture_ns);
  add_number("peak_bytes", peak_memory);
  add_number("calls", progress.calls);
  add_number("calls_ns", progress.ns);
  size_t size = 0;
  durations[0] = '\0';
  for (int bucket = 0; bucket < LOG_BUCKETS && size + LONGEST_PAIR < sizeof durations; bucket++) {
    if (!progress.counts[bucket]) continue;
    size += (size_t)snprintf(durations + size, LONGEST_PAIR, "%d %" PRIu64 " ", bucket,
                             progress.counts[bucket]);
  }
  channel_add_fact("durations", durations);
  progress = (struct progress){0};
}

// False when the JVM cannot be entered.
static bool set_paused(bool pauses) {
  if (pauses == trial_is_paused()) return true;
  JNIEnv *jni = jvm_enter();
  if (!jni) return false;
  if (pauses) {
    paused_at = clock_now();
    sources_pause();
  } else {
    int64_t paused_ns = clock_now() - paused_at;
    paused_at = 0;
    delay_ns += paused_ns;
    run_postpone_flush(paused_ns);
    sources_resume(paused_ns);
  }
  jvm_leave(jni);
  return true;
}

void trial_serve(const struct request *request) {
  if (!run_options() || strlen(request->options) >= PATTERN_LIST_SIZE) {
    channel_add_fact("error", "a trial needs a recording, and a list of patterns");
  } else {
    selection_init(&progress_methods, request->options);
    if (!histograms_diversion) note_costs();
    histograms_diversion = count_progress;
    add_reading();
    if (!set_paused(request->verb == REQUEST_TRIAL_OFF)) {
      channel_add_fact("error", "the agent's thread cannot enter the JVM, whose heap may be full");
    }
  }
  channel_send_reply();
}

void trial_interrupt(void) {
  histograms_diversion = NULL;
  set_paused(false);
}

bool trial_is_paused(void) {
  return paused_at != 0;
}

int64_t trial_take_delay(void) {
  int64_t taken = delay_ns;
  delay_ns = 0;
  return taken;
}

void trial_run_round(void) {
  int64_t start = histograms_diversion ? clock_read(CLOCK_THREAD_CPUTIME_ID) : 0;
  run_round();
  if (!start) return;
  rounds_cpu_ns += clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
  note_costs();
}
