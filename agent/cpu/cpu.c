// Keeps every thread's account and trigger in step with the pace in force. A thread that starts
// while the pace changes may get the old one; it is flagged when added, and put right when
// collected.
#include "agent/cpu/cpu.h"

#include "agent/aggregate/aggregator.h"
#include "agent/cpu/account.h"
#include "agent/cpu/engine.h"
#include "agent/cpu/handler.h"
#include "agent/threads/registry.h"

// Work that grows with the number of threads is spread out, so that idle ones cost next to nothing.
static const int64_t DISCOVERY_PAUSE_PER_THREAD = 2 * MILLISECOND;
static const int64_t SWEEP_PAUSE_PER_THREAD = 8 * MILLISECOND;

static _Atomic(uint64_t) current_pace;
static atomic_bool paused;
static struct source_setting setting;
static bool was_on;  // in this run
static int64_t next_discovery, next_sweep;
static int64_t settled_ns;  // the clocks of the threads that have ended
static int64_t swept_ns;    // those of the others, during a sweep
static int64_t strays_ns;   // the rest of the process's clock, as far as it is accounted for

static uint64_t pace(void) {
  return atomic_load_explicit(&current_pace, memory_order_relaxed);
}

static bool is_paused(void) {
  return atomic_load_explicit(&paused, memory_order_relaxed);
}

static void begin_sampling(struct thread *thread, uint64_t at_pace, bool from_birth) {
  int64_t clock = clock_read(clock_of_thread(thread_tid(thread)));
  if (clock < 0) return;
  account_open(thread, at_pace, from_birth ? 0 : clock, clock);
  if (!is_paused()) engine_arm(thread, clock);
}

static void thread_added(struct thread *thread) {
  uint64_t at_pace = pace();
  if (at_pace) begin_sampling(thread, at_pace, true);
}

static void thread_exiting(struct thread *thread) {
  trigger_close(thread);
  atomic_store_explicit(&thread->cpu.final_clock, clock_read(CLOCK_THREAD_CPUTIME_ID),
                        memory_order_relaxed);
}

static bool collect(struct thread *thread) {
  bool is_outdated = thread->cpu.pace != pace() && !thread->ended;
  if (is_outdated) trigger_close(thread);
  if (!account_take_samples(thread)) return false;
  if (!is_outdated) return true;
  account_close(thread, account_latest_clock(thread));
  if (pace() && !thread_is(thread, THREAD_EXITED)) begin_sampling(thread, pace(), false);
  return true;
}

static void collect_or_retry(struct thread *thread) {
  aggregator_make_room();
  if (!collect(thread)) registry_flag(thread);
}

static void settle(struct thread *thread) {
  trigger_close(thread);
  int64_t clock = account_latest_clock(thread);
  account_close(thread, clock);
  settled_ns += clock;
}

static void sweep_thread(struct thread *thread) {
  struct thread_cpu *cpu = &thread->cpu;
  if (thread->ended) return;
  int64_t clock = account_latest_clock(thread);
  swept_ns += clock;
  if (clock == cpu->swept_at || !cpu->pace || thread_is(thread, THREAD_EXITED)) return;
  cpu->swept_at = clock;
  // A firing is missed only if it is not waiting in the table.
  aggregator_make_room();
  if (!account_take_samples(thread)) return;
  // Its first signal may have merged with another.
  if (account_mark_missed(thread, clock)) trigger_resume(thread);
  engine_review(thread, clock);
}

// Gives what the process's clock has beyond its threads'. It is read first, so never too much.
static int64_t sweep(void) {
  int64_t process = clock_read(CLOCK_PROCESS_CPUTIME_ID);
  registry_discover();
  swept_ns = 0;
  registry_each(sweep_thread);
  next_sweep = clock_now() + (int64_t)registry_size() * SWEEP_PAUSE_PER_THREAD;
  return process - swept_ns - settled_ns;
}

static void sweep_and_mark_strays(void) {
  int64_t unaccounted = sweep() - strays_ns;
  strays_ns += account_mark_strays(pace(), unaccounted);
}

static void set_pace(uint64_t wanted) {
  if (wanted == pace()) return;
  if (!wanted) sweep_and_mark_strays();
  // What came before is left out: the threads are found first, and then count from now.
  if (!pace() && (was_on || !setting.from_jvm_start)) strays_ns = sweep();
  atomic_store_explicit(&current_pace, wanted, memory_order_relaxed);
  registry_each(collect_or_retry);
}

static void start(const struct source_setting *shared, const struct options *options) {
  setting = *shared;
  was_on = false;
  account_use_blocks(setting.blocks);
  handler_start(&setting, options->signal);
  engine_start(options, setting.from_jvm_start);
}

static void turn_off(void) {
  set_pace(0);
  if (was_on) aggregator_set_number("cpu.interval_ns", 0);
}

// False, with sampling off, when there is no signal to be had.
static bool claim_signal(void) {
  int before = handler_signal();
  bool claimed = handler_install();
  if (claimed && handler_signal() != before) {
    set_pace(0);
    aggregator_set_property("note.signal",
                            "CPU samples use SIGVTALRM, because something else has SIGPROF.");
  }
  if (claimed) {
    trigger_use_signal(handler_signal());
  } else {
    turn_off();
    aggregator_warn("note.cpu",
                    "CPU sampling is off: something else has taken its signal. Choose another with "
                    "signal=.");
  }
  return claimed;
}

static void configure(const struct options *options, uint32_t stretch) {
  if (!options->cpu_interval_ns) {
    turn_off();
  } else if (claim_signal()) {
    engine_maintain(clock_now());
    set_pace(pace_of(options->cpu_interval_ns, stretch));
    aggregator_set_number("cpu.interval_ns", options->cpu_interval_ns);
    was_on = true;
  }
  setting.from_jvm_start = false;
}

static void pause_triggers(void) {
  atomic_store_explicit(&paused, true, memory_order_relaxed);
  registry_each(trigger_close);
}

static void arm_again(struct thread *thread) {
  if (!thread->cpu.pace || thread_is(thread, THREAD_EXITED)) return;
  int64_t clock = clock_read(clock_of_thread(thread_tid(thread)));
  if (clock >= 0) engine_arm(thread, clock);
}

static void resume_triggers(int64_t paused_ns) {
  atomic_store_explicit(&paused, false, memory_order_relaxed);
  next_discovery += paused_ns;
  next_sweep += paused_ns;
  registry_each(arm_again);
}

static void maintain(int64_t now) {
  if (!pace() || is_paused()) return;
  if (!handler_is_installed()) {
    uint64_t wanted = pace();
    if (!claim_signal()) return;
    set_pace(wanted);
  }
  handler_begin_round();
  if (now >= next_discovery) {
    registry_discover();
    next_discovery = now + (int64_t)registry_size() * DISCOVERY_PAUSE_PER_THREAD;
  }
  engine_maintain(now);
}

static void publish(int64_t now) {
  if (pace() && !is_paused() && now >= next_sweep) sweep_and_mark_strays();
  if (was_on) engine_publish();
}

static void stop(void) {
  set_pace(0);
  registry_each(collect_or_retry);
  engine_stop();
}

static void release(void) {
  account_use_blocks(NULL);
}

const struct source cpu_source = {
    .event = EVENT_CPU,
    .thread_added = thread_added,
    .thread_exiting = thread_exiting,
    .start = start,
    .configure = configure,
    .pause = pause_triggers,
    .resume = resume_triggers,
    .collect = collect,
    .settle = settle,
    .maintain = maintain,
    .publish = publish,
    .stop = stop,
    .release = release,
};
