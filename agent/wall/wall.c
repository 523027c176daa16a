// Starts and stops the sampler as the options change, and keeps the roster in step with the
// threads.
#include "agent/wall/wall.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/aggregate/aggregator.h"
#include "agent/capture/capture.h"
#include "agent/cpu/handler.h"
#include "agent/spans/sampling.h"
#include "agent/spans/spans.h"
#include "agent/wall/answers.h"
#include "agent/wall/journal.h"
#include "agent/wall/pace.h"
#include "agent/wall/recording.h"
#include "agent/wall/resumptions.h"
#include "agent/wall/roster.h"
#include "agent/wall/sampler.h"

static const int64_t PATIENCE = SECOND;
static const int64_t DISCOVERY_PAUSE_PER_THREAD = 2 * MILLISECOND;

enum { FEWEST_SLOW_SPANS = 20, MOST_SLOW_SPANS = 1000, SPANS_PER_SLOW_SPAN = 60 };

struct wall_pace wall_pace;

struct wish {
  int64_t interval;  // 0: off
  uint32_t stride;
};

static struct source_setting setting;
static struct wish wanted, in_force;
static uint32_t stretch;
static bool cpu_is_on;
static struct quota memory;
static atomic_bool is_on;
static bool has_roster;  // in this process

static struct wall_run {
  bool was_on, is_stopping, has_looked_at_journal, has_warned;
  int64_t next_discovery;
  uint64_t spans;
  int64_t spans_counted_at;
} run;

static bool is_sampling(void) {
  // Acquire: pairs with the release in turn_on.
  return atomic_load_explicit(&is_on, memory_order_acquire);
}

static void thread_added(struct thread *thread) {
  if (!is_sampling()) return;
  uint32_t tid = thread_tid(thread);
  int64_t start = clock_now() - (tid == syscall(SYS_gettid) ? 0 : task_age_ns(tid));
  int64_t since = wall_pace.since;
  roster_offer(registry_index(thread), MAX(start, since));
}

static void thread_exiting(struct thread *thread) {
  if (is_sampling()) roster_note_end(registry_index(thread), clock_now());
}

static void on_span(struct thread *thread) {
  roster_tell(NEWS_SPAN, registry_index(thread));
  sampler_wake_if_dozing();
}

static void offer(struct thread *thread) {
  if (!thread_is(thread, THREAD_EXITED)) roster_offer(registry_index(thread), wall_pace.since);
}

static void withdraw_offer(struct thread *thread) {
  roster_retire(registry_index(thread));
}

static void forget_answers(struct thread *thread) {
  answers_forget(thread, &(struct raw_stack){.words = aggregator_scratch()});
}

// False while the sampler still watches it.
static bool retire(struct thread *thread, int64_t now) {
  size_t index = registry_index(thread);
  enum retirement retirement = roster_retire(index);
  if (retirement == STILL_WATCHED) return false;
  if (retirement == RETIRED_UNSEEN && in_force.interval) {
    struct lifetime life = roster_lifetime(index);
    recording_add_unseen(thread, life.start, life.end ? life.end : now);
  }
  if (run.was_on) forget_answers(thread);
  return true;
}

static bool retire_ended(struct thread *thread) {
  if (retire(thread, clock_now())) return true;
  roster_tell(NEWS_DEPARTURE, registry_index(thread));
  if (run.has_looked_at_journal) return false;
  run.has_looked_at_journal = true;
  journal_record();
  sampler_wake();
  return retire(thread, clock_now());
}

static bool collect(struct thread *thread) {
  if (!has_roster) return true;
  if (run.was_on && !resumptions_record(thread)) return false;
  if (thread_is(thread, THREAD_EXITED)) return retire_ended(thread);
  // It was being added as sampling began.
  if (is_sampling()) offer(thread);
  return true;
}

static void give_memory_back(void) {
  quota_give(setting.spare, quota_taken(&memory));
  memory = (struct quota){0};
}

static void turn_on(int64_t since) {
  // The other optional sources need some too.
  memory = (struct quota){.limit = setting.spare->limit / 3 * 2, .whole = setting.spare};
  wall_pace.since = since;
  wall_pace.period = wanted.interval * stretch;
  wall_pace.stride = wanted.stride;
  wall_pace.slow_spans_per_second = MOST_SLOW_SPANS;
  has_roster = roster_open(MOST_THREADS);
  // An earlier start may have failed, or a thread was added as sampling ended.
  if (has_roster) registry_each(withdraw_offer);
  answers_start(setting.blocks);
  // Release: pairs with the acquire in is_sampling.
  atomic_store_explicit(&is_on, has_roster, memory_order_release);
  if (has_roster) registry_each(offer);
  const char *lack =
      has_roster ? sampler_start(&setting, &memory) : "the system has no memory to spare";
  if (lack) {
    char sentence[128];
    snprintf(sentence, sizeof sentence, "Wall sampling is off: %s.", lack);
    aggregator_warn("note.wall", sentence);
    atomic_store_explicit(&is_on, false, memory_order_relaxed);
    answers_stop();
    give_memory_back();
    wanted.interval = 0;
    return;
  }
  in_force = wanted;
  run.was_on = true;
  recording_set_interval(in_force.interval);
  resumptions_start(&setting);
  spans_watch_beginnings(on_span);
  aggregator_set_number("wall.interval_ns", (uint64_t)in_force.interval);
  aggregator_set_number("wall.stride", in_force.stride);
}

// Gives when the threads' accounts were closed, or 0 while the sampler has not stopped.
static int64_t turn_off(int64_t deadline) {
  int64_t end;
  run.is_stopping = !sampler_stop(deadline, &end);
  if (run.is_stopping) return 0;
  atomic_store_explicit(&is_on, false, memory_order_relaxed);
  spans_watch_beginnings(NULL);
  resumptions_stop();
  answers_stop();
  struct thread *thread;
  for (size_t index = 0; (thread = registry_record(index)); index++) {
    roster_release(index);
    if (!thread_is(thread, THREAD_READY)) continue;
    aggregator_make_room();
    resumptions_record(thread);
    retire(thread, end);
  }
  give_memory_back();
  in_force.interval = 0;
  return end;
}

static void warn_once(const char *sentence) {
  if (!run.has_warned) aggregator_warn("note.wall", sentence);
  run.has_warned = true;
}

// The CPU source looks after the handler while it is on.
static void keep_handler(void) {
  if (capture_fallback_reason()) {
    warn_once(
        "Without Dunlin's own walker, wall samples have Java frames only while a thread runs, and "
        "take them from its CPU samples.");
  } else if (!handler_is_installed() && (cpu_is_on || !handler_install())) {
    warn_once(
        "Wall samples of running Java code have no stacks: something else has taken their signal. "
        "Choose another with signal=.");
  }
}

static bool is_as_wanted(void) {
  return !run.is_stopping && wanted.interval == in_force.interval &&
         (!wanted.interval || wanted.stride == in_force.stride);
}

static void follow_wishes(void) {
  if (wanted.interval) keep_handler();
  if (is_as_wanted()) return;
  int64_t since = in_force.interval ? turn_off(clock_now() + PATIENCE) : clock_now();
  if (!since) return;
  if (wanted.interval) turn_on(since);
  if (!wanted.interval && run.was_on) aggregator_set_number("wall.interval_ns", 0);
}

static void start(const struct source_setting *shared, const struct options *options) {
  (void)options;
  setting = *shared;
  run = (struct wall_run){0};
  wall_pace.lost_stacks = 0;
  wall_pace.cost_ns = wall_pace.late_ns = 0;
}

static void configure(const struct options *options, uint32_t by) {
  wanted = (struct wish){(int64_t)options->wall_interval_ns, options->wall_stride};
  cpu_is_on = options->cpu_interval_ns != 0;
  stretch = by;
  follow_wishes();
  if (!in_force.interval || wall_pace.period == in_force.interval * stretch) return;
  wall_pace.period = in_force.interval * stretch;
  sampler_wake();
}

static void maintain(int64_t now) {
  follow_wishes();
  if (!in_force.interval) return;
  journal_record();
  run.has_looked_at_journal = false;
  if (cpu_is_on) return;
  handler_begin_round();
  if (now < run.next_discovery) return;
  registry_discover();
  run.next_discovery = now + (int64_t)registry_size() * DISCOVERY_PAUSE_PER_THREAD;
}

static int64_t cost_ns(void) {
  return wall_pace.cost_ns;
}

// There must be room for all that are slower than p99. It shrinks by steps, since a load that has
// just begun has not been counted yet.
static void review_slow_spans(int64_t now) {
  int64_t spans = (int64_t)(spans_counted() - run.spans);
  int64_t per_second = spans * 1000 / MAX((now - run.spans_counted_at) / MILLISECOND, 1);
  int64_t wanted_room = MAX(per_second / SPANS_PER_SLOW_SPAN, wall_pace.slow_spans_per_second / 2);
  wall_pace.slow_spans_per_second =
      spans ? MIN(MAX(wanted_room, FEWEST_SLOW_SPANS), MOST_SLOW_SPANS) : MOST_SLOW_SPANS;
  run.spans += (uint64_t)spans;
  run.spans_counted_at = now;
}

static void publish(int64_t now) {
  review_slow_spans(now);
  if (!run.was_on) return;
  aggregator_set_counter("cost.wall_ns", (uint64_t)cost_ns());
  aggregator_set_counter("wall.late_ns", (uint64_t)wall_pace.late_ns);
  aggregator_set_counter("lost.wall_stacks", wall_pace.lost_stacks);
}

static bool try_to_stop(int64_t deadline) {
  if (!in_force.interval) return true;
  registry_discover();
  return turn_off(deadline) != 0;
}

static void take_leftovers(struct thread *thread) {
  aggregator_make_room();
  resumptions_record(thread);
  forget_answers(thread);
}

static void stop(void) {
  if (try_to_stop(clock_now() + PATIENCE) && run.was_on) registry_each(take_leftovers);
}

static void release(void) {
  run.was_on = false;
}

static size_t memory_in_use(void) {
  return quota_taken(&memory);
}

const struct source wall_source = {
    .event = EVENT_WALL,
    .thread_added = thread_added,
    .thread_exiting = thread_exiting,
    .start = start,
    .configure = configure,
    .collect = collect,
    .maintain = maintain,
    .publish = publish,
    .try_to_stop = try_to_stop,
    .stop = stop,
    .release = release,
    .memory = memory_in_use,
    .sampling_cost_ns = cost_ns,
};
