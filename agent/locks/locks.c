// The events and the probes go in first and the tables open last, so that all begin at the same
// moment. Switching off closes the tables first.
#include "agent/locks/locks.h"

#include <stdio.h>
#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/jvm/jvm.h"
#include "agent/locks/lock_probes.h"
#include "agent/locks/monitors.h"
#include "agent/locks/reporting.h"
#include "agent/locks/synchronizers.h"
#include "agent/locks/tokens.h"
#include "agent/locks/waiter.h"
#include "agent/timing/timing.h"

// A wait that has lasted this long is reported at each flush, without waiting for its end.
static const int64_t LASTING = 500 * MILLISECOND;
static const int64_t ONLY_ENDED = -1;

// A stretch falls slowly, and must not go on thinning out waits that have become rare.
enum { FEWEST_TAKEN_A_SECOND = 500 };
static const int64_t TIME_TO_JUDGE_RATE = 200 * MILLISECOND;

static struct locks_run {
  struct source_setting setting;
  struct quota memory;
  bool is_wanted, has_tables, is_closing, was_on;
  uint64_t cost_ns, lost;
  size_t open_waits;
  uint32_t stretch;
  struct {
    int64_t since, begun, per_second;
  } rate;
} run;

// These outlast a run, because the classes are restored after it.
static jvmtiEnv *own;  // made at the first use, since each environment costs every thread a little
static bool is_installed, has_monitors;
static const char *why_no_synchronizers;

static void connect_to_jvm(JNIEnv *jni) {
  JavaVM *vm = NULL;
  if (own || (*jni)->GetJavaVM(jni, &vm) || (*vm)->GetEnv(vm, (void **)&own, JVMTI_VERSION_1_2)) {
    return;
  }
  jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = synchronizers_on_class_file,
                                   .MonitorContendedEnter = monitors_on_enter,
                                   .MonitorContendedEntered = monitors_on_entered};
  (*own)->SetEventCallbacks(own, &callbacks, sizeof callbacks);
}

static void set_installed(JNIEnv *jni, bool on) {
  is_installed = on;
  if (on) {
    connect_to_jvm(jni);
    has_monitors = own && monitors_begin(own, jni);
    why_no_synchronizers = own ? synchronizers_begin(own, jni) : "the JVM would not tell of them";
  } else if (own) {
    monitors_end(own);
    synchronizers_end(own, jni);
  }
}

static void tell_what_is_missing(void) {
  char note[256] = "";
  if (why_no_synchronizers) {
    snprintf(note, sizeof note, "Waits for java.util.concurrent's locks may be missing: %s.%s",
             why_no_synchronizers, has_monitors ? "" : " So are those for monitors.");
  } else if (!has_monitors) {
    snprintf(note, sizeof note, "Waits for monitors are missing: the JVM would not tell of them.");
  }
  (*note ? aggregator_warn : aggregator_set_property)("note.lock", note);
}

static void free_tables(void) {
  waits_release();
  tokens_release();
  lock_sites_release();
  if (run.memory.whole) quota_give(run.memory.whole, quota_taken(&run.memory));
  run.memory = (struct quota){0};
  run.has_tables = run.is_closing = false;
}

static void open_tables(JNIEnv *jni) {
  size_t memory = run.setting.spare->limit / 2;
  run.memory = (struct quota){.limit = memory, .whole = run.setting.spare};
  waiter_prepare(jni, run.setting.background);
  run.has_tables = tokens_open(&run.memory, memory / 8) &&
                   lock_sites_open(&run.memory, memory / 2) &&
                   waits_open(&run.memory, memory / 2, clock_now());
  if (!run.has_tables) {
    free_tables();
    run.is_wanted = false;
    aggregator_warn("note.lock", "Lock waits are off: no memory is left for them. Raise memory.");
    return;
  }
  run.was_on = true;
  aggregator_set_number("lock.enabled", 1);
  tell_what_is_missing();
}

static void collect(int64_t now, int64_t begun_by) {
  struct wait_totals totals = lock_reporting_collect(now, begun_by);
  run.cost_ns += totals.cost_ns;
  run.lost += totals.abandoned;
  run.open_waits = totals.open;
  run.rate.begun += (int64_t)totals.begun;
}

static void set_sampling(int64_t now) {
  if (now - run.rate.since >= TIME_TO_JUDGE_RATE) {
    run.rate.per_second = run.rate.begun * 1000 / ((now - run.rate.since) / MILLISECOND);
    run.rate.since = now;
    run.rate.begun = 0;
  }
  int64_t most = MAX(run.rate.per_second / FEWEST_TAKEN_A_SECOND, 1);
  waiter_set_sampling(run.stretch, (uint32_t)MIN(run.stretch, most));
}

static void collect_with_open_waits(int64_t now, int64_t begun_by) {
  JNIEnv *jni = run.open_waits && !jvm_is_collecting() ? jvm_enter() : NULL;
  if (jni) {
    lock_probes_check_abandoned(jni);
    jvm_leave(jni);
  }
  collect(now, begun_by);
}

// Those that go on waiting count up to now.
static void collect_all(void) {
  collect(clock_now(), ONLY_ENDED);
  collect_with_open_waits(clock_now(), INT64_MAX);
}

static bool close_tables(void) {
  run.is_closing = true;
  if (!waits_close()) return false;
  collect_all();
  free_tables();
  aggregator_set_number("lock.enabled", 0);
  return true;
}

static bool is_settled(void) {
  return is_installed == run.is_wanted && run.has_tables == run.is_wanted;
}

static void settle_with(JNIEnv *jni) {
  if (run.is_wanted && !is_installed) set_installed(jni, true);
  if (run.is_wanted && !run.has_tables) open_tables(jni);
  if (!run.is_wanted && is_installed) set_installed(jni, false);
}

// Old JVMs can crash when two threads retransform the same class.
static bool advance(void) {
  if (run.has_tables && (run.is_closing || !run.is_wanted) && !close_tables()) return false;
  JNIEnv *jni = is_settled() || timing_is_switching() ? NULL : jvm_enter();
  if (jni) {
    settle_with(jni);
    jvm_leave(jni);
  }
  return is_settled();
}

static void start(const struct source_setting *setting, const struct options *options) {
  (void)options;
  run = (struct locks_run){.setting = *setting};
}

static void configure(const struct options *options, uint32_t stretch) {
  run.is_wanted = options->lock;
  if (run.is_wanted) {
    if (run.has_tables) collect(clock_now(), ONLY_ENDED);
    run.stretch = stretch;
    set_sampling(clock_now());
    lock_reporting_set_threshold((int64_t)options->lock_threshold_ns);
    aggregator_set_number("lock.threshold_ns", options->lock_threshold_ns);
    if (run.setting.start_up_jni) settle_with(run.setting.start_up_jni);
  }
  run.setting.start_up_jni = NULL;
}

// While the thread still has its name.
static void settle(struct thread *thread) {
  uint32_t last = atomic_load_explicit(&thread->last_wait, memory_order_relaxed);
  if (run.has_tables && waits_is_pending(last)) collect(clock_now(), ONLY_ENDED);
}

static void maintain(int64_t now) {
  if (!run.has_tables) return;
  collect(now, ONLY_ENDED);
  set_sampling(now);
  if (lock_sites_are_crowded()) lock_sites_sweep();
}

static void publish(int64_t now) {
  if (run.has_tables && !run.is_closing) {
    if (run.open_waits) collect_with_open_waits(now, now - LASTING);
    lock_sites_sweep();
  }
  if (!run.was_on) return;
  aggregator_set_counter("cost.lock_ns", run.cost_ns);
  aggregator_set_counter("lost.lock_waits", run.lost);
}

// A thread uses the tables only inside the gate, and after seeing them open there.
static void stop(void) {
  run.is_wanted = false;
  if (!run.has_tables) return;
  run.is_closing = true;
  waits_close();
  collect_all();
}

static void release(void) {
  if (run.has_tables) free_tables();
  run = (struct locks_run){0};
}

static size_t memory(void) {
  return quota_taken(&run.memory);
}

static int64_t sampling_cost_ns(void) {
  return (int64_t)run.cost_ns;
}

const struct source locks_source = {
    .event = EVENT_LOCK,
    .start = start,
    .configure = configure,
    .advance = advance,
    .settle = settle,
    .maintain = maintain,
    .publish = publish,
    .stop = stop,
    .release = release,
    .memory = memory,
    .sampling_cost_ns = sampling_cost_ns,
};
