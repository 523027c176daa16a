// A change takes several rounds: publish the plan, wait for the switcher, then open the probes, so
// that all counts begin at the same moment. Switching off closes them first.
#include "agent/timing/timing.h"

#include <stdio.h>
#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/probes/probes.h"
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

static struct timing_run {
  struct source_setting setting;
  char wanted[PATTERN_LIST_SIZE];
  bool wants_cpu_clock, was_on, has_told_of_room;
  struct skipped *skipped;
  int64_t longest_step_ns, switcher_cpu_ns;
  int64_t warning_due, survey_due, survey_period;
} run;

// These outlast a run, because classes are restored after it.
static struct plan *plan;  // NULL once withdrawn
static char planned[PATTERN_LIST_SIZE];
static struct class_marks *marks;
static struct doorbell *background;
static bool is_reserved, is_open, has_cpu_clock, is_switching;
static unsigned plan_number, number_in_hand, number_switched;
static int64_t retry_at;

void timing_prepare(void) {
  jvm_add_capabilities((jvmtiCapabilities){.can_retransform_classes = 1});
}

bool timing_is_switching(void) {
  return is_switching;
}

int64_t timing_switch_cpu_ns(void) {
  return run.switcher_cpu_ns;
}

// The note on why timing ended comes first.
static void tell_of_room(void) {
  if (!plan->has_lacked_room || run.has_told_of_room || !*run.wanted) return;
  run.has_told_of_room = true;
  aggregator_warn("note.time",
                  "There is no room to time all the methods that match. Narrow the patterns, or "
                  "raise memory.");
}

static void describe_plan(bool is_last) {
  tell_of_room();
  aggregator_set_counter("time.classes", class_marks_current(marks));
  aggregator_set_counter("time.methods", plan->timed_methods);
  bool warns = run.warning_due && (is_last || clock_now() >= run.warning_due);
  if (warns) run.warning_due = 0;
  if (is_open) unmatched_publish(&plan->selection, planned, warns);
}

static void survey_hidden_classes(void) {
  JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
  if (!jni) return;
  loaded_list_hidden(jni);
  jvm_leave(jni);
  run.survey_period = MIN(4 * run.survey_period + SECOND, RAREST_SURVEY);
  run.survey_due = clock_now() + run.survey_period;
}

// Nothing more is counted. True once no thread is using the memory.
static bool stop_counting(int64_t deadline) {
  bool are_closed = probes_close(deadline);
  if (plan) {
    survey_hidden_classes();
    describe_plan(true);
    plan_publish(NULL);
    switcher_cancel();
    plan = NULL;
    *planned = '\0';
    plan_number++;
    is_open = false;
  }
  return are_closed && plan_await_quiet(deadline);
}

static void free_tables(void) {
  probes_release();
  is_reserved = false;
}

static const char *reserve(JNIEnv *jni) {
  size_t memory = run.setting.exact_memory;
  size_t for_marks = MIN(memory / MARKS_SHARE, LARGEST_SHARE);
  size_t for_skipped = MIN(memory / SKIPPED_SHARE, LARGEST_SHARE);
  if (!marks) marks = class_marks_create(for_marks);
  if (!run.skipped) run.skipped = skipped_create(for_skipped);
  if (!marks || !run.skipped) return "the system has no memory to spare";
  if (!hook_set(jni, true)) return "this JVM does not let agents change classes";
  const char *error =
      probes_reserve(jni, &run.setting, memory - for_marks - for_skipped, run.setting.depth);
  is_reserved = !error;
  return error;
}

static void give_up(const char *why) {
  char sentence[160];
  snprintf(sentence, sizeof sentence, "Method timing is off: %s.", why);
  aggregator_warn("note.time", sentence);
  *run.wanted = '\0';
}

// False when it must be tried again.
static bool adopt_patterns(JNIEnv *jni) {
  struct plan *draft = plan_draft();
  if (!draft) return false;
  const char *error = is_reserved ? NULL : reserve(jni);
  if (error) {
    give_up(error);
    return true;
  }
  selection_init(&draft->selection, run.wanted);
  selection_init(&draft->earlier, is_open ? planned : "");
  draft->number = ++plan_number;
  draft->timed_methods = 0;
  draft->has_lacked_room = run.has_told_of_room = false;
  draft->methods = probes_methods();
  draft->marks = marks;
  draft->skipped = run.skipped;
  class_marks_begin_plan(marks);
  plan_publish(plan = draft);
  memcpy(planned, run.wanted, sizeof planned);
  run.was_on = true;
  run.warning_due = clock_now() + PATIENCE_WITH_PATTERNS;
  run.survey_period = 0;
  run.survey_due = run.setting.start_up_jni ? clock_now() + SECOND : 0;
  aggregator_set_number("time.enabled", is_open);
  aggregator_set_property("time.patterns", planned);
  aggregator_set_property("note.time", "");
  return true;
}

static void open_probes(JNIEnv *jni) {
  probes_open(jni, run.wants_cpu_clock);
  has_cpu_clock = run.wants_cpu_clock;
  is_open = true;
  aggregator_set_number("time.enabled", 1);
  aggregator_set_property("time.clock", has_cpu_clock ? "both" : "wall");
}

static bool has_new_patterns(void) {
  return strcmp(run.wanted, planned) != 0;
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
  return plan ? is_open && has_cpu_clock == run.wants_cpu_clock : !marks;
}

static void take_next_step(JNIEnv *jni) {
  if (has_new_patterns() && !adopt_patterns(jni)) return;
  if (number_switched != plan_number) {
    start_switch();
  } else if (plan) {
    open_probes(jni);
  } else {
    hook_set(jni, false);
    class_marks_destroy(marks);
    marks = NULL;
  }
}

static bool advance(void) {
  if (is_reserved && (!*run.wanted || !plan)) {
    aggregator_set_number("time.enabled", 0);
    if (!stop_counting(clock_now() + PATIENCE_WITH_PROBES)) return false;
    free_tables();
  }
  if (!has_switch_ended()) return false;
  JNIEnv *jni = is_settled() ? NULL : jvm_enter();
  if (jni) {
    take_next_step(jni);
    jvm_leave(jni);
  }
  return is_settled();
}

static void start(const struct source_setting *setting, const struct options *options) {
  (void)options;
  run = (struct timing_run){.setting = *setting};
  background = setting->background;
  probes_start_run();
}

static void configure(const struct options *options, uint32_t stretch) {
  (void)stretch;
  memcpy(run.wanted, options->time_patterns, sizeof run.wanted);
  run.wants_cpu_clock = options->time_with_cpu_clock;
  JNIEnv *jni = run.setting.start_up_jni;
  if (jni && *run.wanted && adopt_patterns(jni) && plan) {
    switcher_run_at_start_up(jni, marks);
    number_switched = plan_number;
    open_probes(jni);
  }
  run.setting.start_up_jni = NULL;
}

static void publish(int64_t now) {
  probes_publish(now);
  if (!run.was_on) return;
  if (is_open && now >= run.survey_due) survey_hidden_classes();
  if (plan) describe_plan(false);
  skipped_publish(run.skipped,
                  (struct skipped_sink){aggregator_set_property, aggregator_set_counter});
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
