// A change takes several rounds: publish the plan, wait for the switcher, then open the probes, so
// that all counts begin at the same moment. Switching off closes them first.
//
// Spans share the plan, and have no probes to open: they count as soon as their classes change.
#include "agent/timing/timing.h"

#include <stdio.h>
#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/probes/probes.h"
#include "agent/spans/methods.h"
#include "agent/timing/hook.h"
#include "agent/timing/loaded.h"
#include "agent/timing/plan.h"
#include "agent/timing/switcher.h"
#include "agent/timing/unmatched.h"

// Classes that match may still be to come.
static const int64_t PATIENCE_WITH_PATTERNS = 30 * SECOND;
static const int64_t PATIENCE_WITH_PROBES = 50 * MILLISECOND;
static const int64_t RETRY_PAUSE = SECOND;
static const int64_t RAREST_SURVEY = 600 * SECOND;

// Parts of the memory.
enum { MARKS_SHARE = 64, SKIPPED_SHARE = 32, LARGEST_SHARE = 4 << 20 };

static const struct {
  const char *option, *note, *is_off, *no_room;
} WORDS[PURPOSES] = {
    [FOR_TIMING] = {"time", "note.time", "Method timing is off",
                    "There is no room to time all the methods that match. Narrow the patterns, or "
                    "raise memory."},
    [FOR_SPANS] = {"span", "note.span", "Methods are not spans",
                   "Too many methods match span to tell them all apart. Narrow the patterns."},
};

static struct timing_run {
  struct source_setting setting;
  char wanted[PURPOSES][PATTERN_LIST_SIZE];
  bool wants_cpu_clock, was_on, has_told_of_room[PURPOSES];
  struct skipped *skipped;
  int64_t longest_step_ns, switcher_cpu_ns;
  int64_t warning_due[PURPOSES], survey_due, survey_period;
} run;

// These outlast a run, because classes are restored after it.
static struct plan *plan;  // NULL once withdrawn
static char planned[PURPOSES][PATTERN_LIST_SIZE];
static struct class_marks *marks;
static struct doorbell *background;
static bool is_switching;
static unsigned plan_number, number_in_hand, number_switched;
static int64_t retry_at;
// Of exact timing's tables. Once they are closing, they are freed before anything is timed again.
static bool is_reserved, is_open, is_closing, has_cpu_clock;

void timing_prepare(void) {
  jvm_add_capabilities((jvmtiCapabilities){.can_retransform_classes = 1});
}

bool timing_is_switching(void) {
  return is_switching;
}

int64_t timing_switch_cpu_ns(void) {
  return run.switcher_cpu_ns;
}

static const char *to_plan(enum purpose purpose) {
  return purpose == FOR_TIMING && is_closing ? "" : run.wanted[purpose];
}

// The note on why timing ended comes first.
static void tell_of_room(enum purpose purpose) {
  if (!plan->has_lacked_room[purpose] || run.has_told_of_room[purpose] || !*run.wanted[purpose])
    return;
  run.has_told_of_room[purpose] = true;
  aggregator_warn(WORDS[purpose].note, WORDS[purpose].no_room);
}

static void describe_plan(enum purpose purpose, bool is_last) {
  if (!plan || !*planned[purpose] || (purpose == FOR_TIMING && is_closing)) return;
  tell_of_room(purpose);
  if (purpose == FOR_TIMING) {
    aggregator_set_counter("time.classes", class_marks_timed(marks));
    aggregator_set_counter("time.methods", plan->timed_methods);
  }
  // Until then, not all classes have been looked at.
  if (number_switched != plan_number) return;
  int64_t *due = &run.warning_due[purpose];
  bool warns = *due && (is_last || clock_now() >= *due);
  if (warns) *due = 0;
  unmatched_publish(WORDS[purpose].option, &plan->selection[purpose], planned[purpose], warns);
}

static void survey_hidden_classes(void) {
  JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
  if (!jni) return;
  loaded_list_hidden(jni);
  jvm_leave(jni);
  run.survey_period = MIN(4 * run.survey_period + SECOND, RAREST_SURVEY);
  run.survey_due = clock_now() + run.survey_period;
}

// Nothing more is timed. True once no probe is using the tables.
static bool close_timing(int64_t deadline) {
  bool are_closed = probes_close(deadline);
  if (is_reserved && !is_closing) {
    if (plan) survey_hidden_classes();
    describe_plan(FOR_TIMING, true);
    is_closing = true;
    is_open = false;
  }
  return are_closed;
}

static void withdraw_plan(void) {
  if (!plan) return;
  describe_plan(FOR_SPANS, true);
  plan_publish(NULL);
  switcher_cancel();
  plan = NULL;
  *planned[FOR_TIMING] = *planned[FOR_SPANS] = '\0';
  plan_number++;
}

// Nothing more is counted. True once no thread is using the memory.
static bool stop_counting(int64_t deadline) {
  bool are_closed = close_timing(deadline);
  withdraw_plan();
  return are_closed && plan_await_quiet(deadline);
}

static void free_tables(void) {
  probes_release();
  is_reserved = is_closing = false;
}

static const char *reserve(JNIEnv *jni, enum purpose purpose) {
  size_t memory = run.setting.exact_memory;
  size_t for_marks = MIN(memory / MARKS_SHARE, LARGEST_SHARE);
  size_t for_skipped = MIN(memory / SKIPPED_SHARE, LARGEST_SHARE);
  if (!marks) marks = class_marks_create(for_marks);
  if (!run.skipped) run.skipped = skipped_create(for_skipped);
  if (!marks || !run.skipped) return "the system has no memory to spare";
  if (!hook_set(jni, true)) return "this JVM does not let agents change classes";
  if (purpose == FOR_SPANS) {
    if (!probes_define(jni)) return "the JVM refuses the probes' class";
    return span_methods_reserve() ? NULL : "there is no memory for their tables";
  }
  const char *error =
      probes_reserve(jni, &run.setting, memory - for_marks - for_skipped, run.setting.depth);
  is_reserved = !error;
  return error;
}

static void give_up(enum purpose purpose, const char *why) {
  char sentence[160];
  snprintf(sentence, sizeof sentence, "%s: %s.", WORDS[purpose].is_off, why);
  aggregator_warn(WORDS[purpose].note, sentence);
  *run.wanted[purpose] = '\0';
}

static bool is_new(enum purpose purpose) {
  return strcmp(to_plan(purpose), planned[purpose]) != 0;
}

static bool has_new_patterns(void) {
  return is_new(FOR_TIMING) || is_new(FOR_SPANS);
}

static void announce(enum purpose purpose) {
  const char *patterns = to_plan(purpose);
  if (!*patterns) return;
  run.has_told_of_room[purpose] = false;
  run.warning_due[purpose] = clock_now() + PATIENCE_WITH_PATTERNS;
  aggregator_set_property(WORDS[purpose].note, "");
  if (purpose == FOR_SPANS) {
    span_methods_set(patterns);
    return;
  }
  run.was_on = true;
  aggregator_set_number("time.enabled", is_open);
  aggregator_set_property("time.patterns", patterns);
}

// False when it must be tried again.
static bool adopt_patterns(JNIEnv *jni) {
  struct plan *draft = plan_draft();
  if (!draft) return false;
  for (enum purpose purpose = 0; purpose < PURPOSES; purpose++) {
    bool is_ready = purpose == FOR_TIMING ? is_reserved : *planned[purpose];
    const char *error = *to_plan(purpose) && !is_ready ? reserve(jni, purpose) : NULL;
    if (error) give_up(purpose, error);
  }
  if (!has_new_patterns()) return true;
  if (plan && !*to_plan(FOR_SPANS)) describe_plan(FOR_SPANS, true);
  for (enum purpose purpose = 0; purpose < PURPOSES; purpose++) {
    bool was_counting = purpose == FOR_SPANS || is_open;
    selection_init(&draft->selection[purpose], to_plan(purpose));
    selection_init(&draft->earlier[purpose], was_counting ? planned[purpose] : "");
    draft->has_lacked_room[purpose] = false;
    if (is_new(purpose)) announce(purpose);
    snprintf(planned[purpose], sizeof planned[purpose], "%s", to_plan(purpose));
  }
  draft->number = ++plan_number;
  draft->timed_methods = 0;
  draft->methods = *planned[FOR_TIMING] ? probes_methods() : NULL;
  draft->marks = marks;
  draft->skipped = run.skipped;
  class_marks_begin_plan(marks);
  plan_publish(plan = draft);
  run.survey_period = 0;
  run.survey_due = run.setting.start_up_jni ? clock_now() + SECOND : 0;
  return true;
}

static bool needs_opening(void) {
  return *planned[FOR_TIMING] && !is_closing && (!is_open || has_cpu_clock != run.wants_cpu_clock);
}

static void open_probes(JNIEnv *jni) {
  probes_open(jni, run.wants_cpu_clock);
  has_cpu_clock = run.wants_cpu_clock;
  is_open = true;
  aggregator_set_number("time.enabled", 1);
  aggregator_set_property("time.clock", has_cpu_clock ? "both" : "wall");
}

static bool has_switch_ended(void) {
  struct switch_outcome outcome;
  if (!is_switching) return true;
  if (has_new_patterns()) switcher_cancel();
  if (!switcher_has_ended(&outcome)) return false;
  is_switching = false;
  run.longest_step_ns = MAX(run.longest_step_ns, outcome.longest_step_ns);
  run.switcher_cpu_ns += outcome.cpu_ns;
  if (outcome.is_complete) {
    number_switched = number_in_hand;
  } else if (number_in_hand == plan_number && !has_new_patterns()) {
    retry_at = clock_now() + RETRY_PAUSE;
  }
  return true;
}

static void start_switch(void) {
  if (clock_now() < retry_at) return;
  if (!plan) class_marks_begin_plan(marks);
  number_in_hand = plan_number;
  is_switching = switcher_start(marks, background);
  if (!is_switching) retry_at = clock_now() + RETRY_PAUSE;
}

static bool is_settled(void) {
  if (has_new_patterns() || number_switched != plan_number) return false;
  return plan ? !needs_opening() : !marks;
}

static void take_next_step(JNIEnv *jni) {
  if (has_new_patterns() && !adopt_patterns(jni)) return;
  if (number_switched != plan_number) {
    start_switch();
  } else if (needs_opening()) {
    open_probes(jni);
  } else if (!plan) {
    hook_set(jni, false);
    class_marks_destroy(marks);
    marks = NULL;
  }
}

// While spans go on, the tables must wait for a plan without them.
static void end_what_is_off(void) {
  bool ends_timing = is_reserved && (is_closing || !*run.wanted[FOR_TIMING]);
  int64_t deadline = clock_now() + PATIENCE_WITH_PROBES;
  if (ends_timing) aggregator_set_number("time.enabled", 0);
  bool are_closed = ends_timing && close_timing(deadline);
  if (!*to_plan(FOR_TIMING) && !*to_plan(FOR_SPANS)) withdraw_plan();
  if (are_closed && !*planned[FOR_TIMING] && plan_await_quiet(deadline)) free_tables();
}

static bool advance(void) {
  end_what_is_off();
  if (!has_switch_ended()) return false;
  JNIEnv *jni = is_settled() ? NULL : jvm_enter();
  if (jni) {
    take_next_step(jni);
    jvm_leave(jni);
  }
  return is_settled() && !is_closing;
}

static void start(const struct source_setting *setting, const struct options *options) {
  (void)options;
  run = (struct timing_run){.setting = *setting};
  background = setting->background;
  probes_start_run();
}

static void configure(const struct options *options, uint32_t stretch) {
  (void)stretch;
  memcpy(run.wanted[FOR_TIMING], options->time_patterns, PATTERN_LIST_SIZE);
  memcpy(run.wanted[FOR_SPANS], options->span_patterns, PATTERN_LIST_SIZE);
  run.wants_cpu_clock = options->time_with_cpu_clock;
  // The probes stay a while longer, so they may be wanted again with no new plan.
  span_methods_set(*options->span_patterns ? planned[FOR_SPANS] : "");
  JNIEnv *jni = run.setting.start_up_jni;
  if (jni && has_new_patterns() && adopt_patterns(jni) && plan) {
    switcher_run_at_start_up(jni, marks);
    number_switched = plan_number;
    if (needs_opening()) open_probes(jni);
  }
  run.setting.start_up_jni = NULL;
}

static void publish(int64_t now) {
  probes_publish(now);
  if (!run.skipped) return;
  if (plan && number_switched == plan_number && now >= run.survey_due) survey_hidden_classes();
  for (enum purpose purpose = 0; purpose < PURPOSES; purpose++) describe_plan(purpose, false);
  skipped_publish(run.skipped,
                  (struct skipped_sink){aggregator_set_property, aggregator_set_counter});
  if (!run.was_on) return;
  aggregator_set_counter("time.longest_switch_ns", (uint64_t)run.longest_step_ns);
  aggregator_set_counter("time.switch_cpu_ns", (uint64_t)run.switcher_cpu_ns);
}

static void stop(void) {
  stop_counting(clock_now() + PATIENCE_WITH_PROBES);
}

static void release(void) {
  free_tables();
  skipped_destroy(run.skipped);
  run = (struct timing_run){0};
}

static size_t memory(void) {
  return probes_memory() + class_marks_memory(marks) + skipped_memory(run.skipped);
}

const struct source timing_source = {
    .event = EVENT_TIME,
    .thread_exiting = probes_thread_exiting,
    .start = start,
    .configure = configure,
    .advance = advance,
    .settle = probes_settle,
    .maintain = probes_maintain,
    .publish = publish,
    .try_to_stop = stop_counting,
    .stop = stop,
    .release = release,
    .memory = memory,
    .exact_cost_ns = probes_cost_ns,
};
