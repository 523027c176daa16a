#include "agent/alloc/alloc.h"

#include <stdio.h>
#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/alloc/callback.h"
#include "agent/alloc/capturing.h"
#include "agent/alloc/live.h"
#include "agent/alloc/missed.h"
#include "agent/alloc/reporting.h"
#include "agent/alloc/weight.h"
#include "agent/hotspot/vm_structs.h"
#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/threads/java_threads.h"

static struct alloc_run {
  struct source_setting setting;
  struct site_table *sites;
  enum callback_mode mode;
  uint64_t base_interval;  // 0 while the sampler is off
  uint32_t stretch;
  bool was_on, has_counted, was_exact, was_live, has_warned, has_warned_of_live, is_over_budget;
} run;

static bool owns_sampler, has_turned_buffers_off;

// When the interval was last chosen.
static struct window {
  int64_t start;
  struct reported before;
} window;

// An older JVM ignores a capability that it does not know, and lacks the function.
static bool jvm_has_sampler(void) {
  return jvm_release() >= 11;
}

static const jvmtiCapabilities SAMPLER = {.can_generate_sampled_object_alloc_events = 1};

static bool set_interval(enum callback_mode mode, uint64_t interval) {
  owns_sampler = owns_sampler || (jvm_has_sampler() && jvm_add_capabilities(SAMPLER));
  return owns_sampler && callback_set(mode, MIN(interval, LARGEST_INTERVAL));
}

// Only one agent at a time can have it.
static void give_sampler_back(void) {
  if (!owns_sampler) return;
  jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, false);
  callback_set(CALLBACK_FOLLOWS_ONLY, JVM_DEFAULT_INTERVAL);
  (*jvmti)->RelinquishCapabilities(jvmti, &SAMPLER);
  owns_sampler = false;
}

// The live heap needs all its samples, however fast the program makes garbage.
static enum callback_mode mode_for(const struct options *options) {
  if (!options->alloc_interval_bytes) return CALLBACK_FOLLOWS_ONLY;
  if (options->alloc_is_exact) return CALLBACK_COUNTS_ALL;
  return options->alloc_interval_given || options->live ? CALLBACK_SAMPLES
                                                        : CALLBACK_SAMPLES_WARILY;
}

static uint64_t interval_for(const struct options *options) {
  if (options->alloc_interval_bytes) return options->alloc_interval_bytes;
  return options->live ? JVM_DEFAULT_INTERVAL : 0;
}

// Without buffers, these allocate with no word to the sampler, up to JDK 17.
static bool allocates_inline(void) {
  return jvm_release() <= 17 && (vm_flag_is_on("UseSerialGC") || vm_flag_is_on("UseParallelGC") ||
                                 vm_flag_is_on("UseConcMarkSweepGC"));
}

// JDK 11 misses many of the objects that go into a thread's buffer.
static void turn_buffers_off(void) {
  bool *uses_buffers = vm_flag("UseTLAB");
  has_turned_buffers_off =
      jvm_release() == 11 && !allocates_inline() && uses_buffers && vm_flag_is_default("UseTLAB");
  if (has_turned_buffers_off) *uses_buffers = false;
}

void alloc_prepare(const struct options *options) {
  if (!interval_for(options) || !set_interval(mode_for(options), interval_for(options))) return;
  if (options->alloc_is_exact) turn_buffers_off();
}

static void start(const struct source_setting *setting, const struct options *options) {
  (void)options;
  run = (struct alloc_run){
      .setting = *setting, .sites = site_table_create(setting->site_memory), .stretch = 1};
  capturing_start(setting, run.sites);
  reporting_start(setting->blocks, run.sites);
  callback_start(setting);
  callback_take_strays();
  if (has_turned_buffers_off) aggregator_set_property("alloc.jvm_flag", "-XX:-UseTLAB");
}

static void explain_absence(const struct options *options) {
  const char *why = !jvm_has_sampler() ? "it needs JDK 11 or later"
                    : !run.sites       ? "there is no memory for its table"
                                       : "another agent is using the JVM's sampler";
  char sentence[128];
  snprintf(sentence, sizeof sentence, "Allocation sampling is off: %s.", why);
  if (options->alloc_interval_bytes && !run.has_warned) aggregator_warn("note.alloc", sentence);
  run.has_warned |= options->alloc_interval_bytes != 0;
  snprintf(sentence, sizeof sentence, "The live heap is off: %s.", why);
  if (options->live && !run.has_warned_of_live) aggregator_warn("note.live", sentence);
  run.has_warned_of_live |= options->live;
}

static bool is_exact(void) {
  return run.base_interval && run.mode == CALLBACK_COUNTS_ALL;
}

static void look_at_silent_threads(void) {
  JNIEnv *jni = is_exact() ? jvm_enter() : NULL;
  if (!jni) return;
  reporting_add_silent_threads(jni);
  jvm_leave(jni);
}

static void begin_exact(void) {
  JNIEnv *jni = run.setting.start_up_jni;
  if (jni) {
    java_threads_follow(jni);
    jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
    callback_catch_up(jni);
    missed_start(jni);
  } else if ((jni = jvm_enter())) {
    missed_start(jni);
    jvm_leave(jni);
  }
}

static void configure_live(bool on) {
  if (!on && live_is_on()) {
    // So that the recording has its last state.
    live_publish();
    aggregator_flush(false);
    live_stop(true);
  } else if (on && !live_start(run.setting.spare) && !run.has_warned_of_live) {
    aggregator_warn("note.live", "The live heap is off: there is no memory for its table.");
    run.has_warned_of_live = true;
  }
}

static void warn_if_blind(void) {
  bool *uses_buffers = run.was_on && !run.has_warned ? vm_flag("UseTLAB") : NULL;
  if (!uses_buffers || *uses_buffers || !allocates_inline()) return;
  aggregator_warn(
      "note.alloc",
      "Under -XX:-UseTLAB and this collector, the JVM tells of few of its allocations.");
  run.has_warned = true;
}

static void describe(void) {
  bool counts = run.base_interval && run.mode != CALLBACK_FOLLOWS_ONLY;
  run.has_counted |= counts;
  run.was_exact |= is_exact();
  run.was_live |= live_is_on();
  if (run.has_counted) {
    aggregator_set_number("alloc.interval_bytes", is_exact() ? 1 : counts ? run.base_interval : 0);
    aggregator_set_property("alloc.adaptive",
                            run.mode == CALLBACK_SAMPLES_WARILY ? "true" : "false");
  }
  if (run.was_exact) aggregator_set_property("alloc.exact", is_exact() ? "true" : "false");
  if (run.was_live)
    aggregator_set_number("live.interval_bytes", live_is_on() ? callback_interval() : 0);
}

static bool configure_sampler(enum callback_mode mode, uint64_t base, uint32_t stretch) {
  if (base == run.base_interval && stretch == run.stretch && mode == run.mode) return true;
  // What the ceiling had chosen still holds when only the stretch changes.
  bool keeps_choice =
      base == run.base_interval && mode == run.mode && mode == CALLBACK_SAMPLES_WARILY;
  uint64_t unstretched = keeps_choice ? callback_interval() / run.stretch : base;
  look_at_silent_threads();
  if (mode == CALLBACK_COUNTS_ALL && !is_exact() && jvm_has_sampler()) begin_exact();
  if (!base) {
    give_sampler_back();
  } else if (!run.sites || !set_interval(mode, unstretched * stretch)) {
    return false;
  }
  run.mode = mode;
  run.base_interval = base;
  run.stretch = stretch;
  run.was_on |= base != 0;
  window = (struct window){clock_now(), reporting_totals()};
  if (base) jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
  return true;
}

// It stays sampled until exact mode is switched off and on again.
static enum callback_mode mode_within_budget(const struct options *options, uint32_t stretch) {
  if (is_exact() && options->alloc_is_exact && stretch > run.stretch) {
    aggregator_warn("note.alloc",
                    "Allocations are sampled again: counting every object broke the budget.");
    run.is_over_budget = true;
  }
  run.is_over_budget &= options->alloc_is_exact;
  return run.is_over_budget ? CALLBACK_SAMPLES : mode_for(options);
}

static void configure(const struct options *options, uint32_t stretch) {
  if (configure_sampler(mode_within_budget(options, stretch), interval_for(options), stretch)) {
    configure_live(options->live);
    describe();
    warn_if_blind();
  } else {
    explain_absence(options);
  }
  run.setting.start_up_jni = NULL;
}

static void pause_events(void) {
  if (run.base_interval) jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, false);
}

static void resume_events(int64_t paused_ns) {
  window.start += paused_ns;
  if (run.base_interval) jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
}

static void thread_added(struct thread *thread) {
  atomic_store_explicit(&thread->alloc.interval, callback_jvm_interval(), memory_order_relaxed);
}

static void thread_exiting(struct thread *thread) {
  (void)thread;
  site_table_leave();
}

static void keep_under_ceiling(int64_t now) {
  struct reported all = reporting_totals();
  if (all.samples - window.before.samples < MOST_SAMPLES_A_SECOND / 2 &&
      now - window.start < SECOND) {
    return;
  }
  uint64_t interval =
      run.stretch *
      weight_interval_for(run.base_interval, all.bytes - window.before.bytes, now - window.start);
  if (all.samples >= SAMPLES_BEFORE_CEILING && interval != callback_interval()) {
    JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
    if (!jni) return;
    set_interval(run.mode, interval);
    jvm_leave(jni);
  }
  window = (struct window){now, all};
}

static void maintain(int64_t now) {
  if (!run.was_on) return;
  reporting_maintain();
  if (run.base_interval && run.mode == CALLBACK_SAMPLES_WARILY) keep_under_ceiling(now);
}

static void ask_the_jvm(void) {
  look_at_silent_threads();
  live_publish();
}

static void publish(int64_t now) {
  (void)now;
  if (!run.was_on) return;
  reporting_publish();
  // Without a look, what the latest collections freed would be recorded as alive.
  if (live_is_on() || !jvm_is_collecting()) ask_the_jvm();
  aggregator_set_counter("alloc.current_interval_bytes",
                         run.base_interval ? callback_jvm_interval() : 0);
  if (run.was_exact) aggregator_set_counter("alloc.missed_bytes", reporting_totals().missed_bytes);
}

static void release(void) {
  give_sampler_back();
  live_stop(false);
  reporting_start(NULL, NULL);
  if (run.sites) site_table_destroy(run.sites);
  run = (struct alloc_run){0};
}

static size_t memory(void) {
  return (run.sites ? site_table_memory(run.sites) : 0) + live_memory();
}

const struct source alloc_source = {
    .event = EVENT_ALLOC,
    .thread_added = thread_added,
    .thread_exiting = thread_exiting,
    .start = start,
    .configure = configure,
    .pause = pause_events,
    .resume = resume_events,
    .collect = reporting_collect,
    .maintain = maintain,
    .publish = publish,
    .stop = ask_the_jvm,
    .release = release,
    .memory = memory,
};
