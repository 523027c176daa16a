#include "agent/wall/sampler.h"

#include <pthread.h>
#include <sys/param.h>

#include "agent/cpu/handler.h"
#include "agent/os/own_thread.h"
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"
#include "agent/wall/crowd.h"
#include "agent/wall/journal.h"
#include "agent/wall/pace.h"
#include "agent/wall/roster.h"
#include "lockfree/pages.h"

enum { LARGEST_JOURNAL = 2 << 20, SMALLEST_JOURNAL = 32 << 10 };

static const int64_t LONG_PERIOD = 250 * MILLISECOND;
static const int64_t FOLLOW_UP = 50 * MILLISECOND;
static const int64_t LONGEST_REST = 20 * MILLISECOND;
static const int64_t COST_PERIOD = 50 * MILLISECOND;
static const int64_t NEVER = INT64_MAX;

static struct doorbell alarm_bell, has_stopped;
static atomic_bool must_stop, is_dozing;
static struct raw_stack empty;
static size_t stack_bytes;

struct schedule {
  int64_t quick, slow, follow_up;
  int64_t period;  // that they were planned with
  uint64_t random;
};

// From 0 to just below `bound`.
static int64_t draw(struct schedule *schedule, int64_t bound) {
  schedule->random = schedule->random * 6364136223846793005U + 1442695040888963407U;
  return (int64_t)((double)(schedule->random >> 11) * 0x1p-53 * (double)bound);
}

// The jitter adds up, so the ticks keep step with nothing. Ticks that were missed are not made up.
static int64_t next_after(struct schedule *schedule, int64_t due, int64_t now, int64_t period) {
  int64_t gap = period - period / 8 + draw(schedule, period / 4);
  return (now - due < period / 2 ? due : now) + gap;
}

// With no quick ticks to pay for, the slow ones can come more often.
static struct tick tick_now(void) {
  enum { LONGEST_STRIDE_WITHOUT_SPANS = 10 };
  uint32_t stride = wall_pace.stride;
  if (!crowd_has_spans()) stride = MIN(stride, LONGEST_STRIDE_WITHOUT_SPANS);
  return (struct tick){clock_now(), wall_pace.period, stride, empty};
}

static int64_t next_tick(const struct schedule *schedule) {
  return crowd_has_spans() ? schedule->quick : schedule->slow;
}

static void count_lateness(const struct schedule *schedule, const struct tick *tick) {
  int64_t late = tick->now - next_tick(schedule) - tick->period;
  if (late > 0) atomic_fetch_add_explicit(&wall_pace.late_ns, late, memory_order_relaxed);
}

static void take_turn(struct schedule *schedule, const struct tick *tick) {
  int64_t slow_period = tick->period * tick->stride;
  count_lateness(schedule, tick);
  if (tick->period != schedule->period) {
    schedule->period = tick->period;
    schedule->slow = MIN(schedule->slow, tick->now + draw(schedule, slow_period));
    schedule->quick = MIN(schedule->quick, tick->now + tick->period);
  }
  // The first tick of a span must fall anywhere in it.
  if (!crowd_has_spans()) {
    schedule->quick = MIN(schedule->slow, tick->now + draw(schedule, tick->period));
  }
  crowd_take_news(tick, MAX(schedule->quick, tick->now));
  if (tick->now >= schedule->follow_up) {
    crowd_follow_up(tick);
    schedule->follow_up = NEVER;
  }
  bool is_quick = crowd_has_spans() && tick->now >= schedule->quick;
  if (is_quick) crowd_tick_quick(tick);
  // A slow tick shares a quick one's waking.
  bool is_slow = is_quick ? tick->now + tick->period / 2 >= schedule->slow || tick->stride == 1
                          : tick->now >= schedule->slow;
  if (is_slow) {
    crowd_tick_slow(tick);
    schedule->slow = next_after(schedule, MIN(schedule->slow, tick->now), tick->now, slow_period);
    if (slow_period > LONG_PERIOD) schedule->follow_up = tick->now + FOLLOW_UP;
  }
  if (is_quick || is_slow) {
    schedule->quick =
        next_after(schedule, MIN(schedule->quick, tick->now), tick->now, tick->period);
  }
}

// When ticks take longer than the interval, the application still gets half of the core.
static int64_t next_waking(const struct schedule *schedule, int64_t began) {
  int64_t now = clock_now();
  int64_t due = MIN(next_tick(schedule), schedule->follow_up);
  return MAX(due, now + MIN(now - began, LONGEST_REST));
}

static void count_cost(int64_t *counted) {
  int64_t clock = clock_read(CLOCK_THREAD_CPUTIME_ID);
  atomic_fetch_add_explicit(&wall_pace.cost_ns, clock - *counted, memory_order_relaxed);
  *counted = clock;
}

// It would always find itself running, so it is not in the profile.
static struct thread *register_unwatched(void) {
  struct thread *self = registry_self();
  if (self && roster_claim(registry_index(self))) roster_release(registry_index(self));
  return self;
}

static void *work(void *unused) {
  pthread_setname_np(pthread_self(), "Dunlin wall");
  own_thread_ask_for_short_slices();
  struct thread *self = NULL;
  struct schedule schedule = {
      .slow = wall_pace.since, .follow_up = NEVER, .random = (uint64_t)clock_now()};
  int64_t counted = 0;
  int64_t counted_at = 0;
  int unblocked = 0;
  while (!atomic_load_explicit(&must_stop, memory_order_relaxed)) {
    if (!self) self = register_unwatched();
    handler_unblock(&unblocked);
    struct tick tick = tick_now();
    int64_t waking = tick.now + (self ? LONGEST_REST : SECOND);
    if (self && gate_enter(self)) {
      take_turn(&schedule, &tick);
      gate_leave(self);
      waking = next_waking(&schedule, tick.now);
    }
    if (tick.now >= counted_at + COST_PERIOD) {
      count_cost(&counted);
      counted_at = tick.now;
    }
    atomic_store_explicit(&is_dozing, tick.stride > 1 && !crowd_has_spans(), memory_order_relaxed);
    doorbell_wait(&alarm_bell, waking);
  }
  count_cost(&counted);
  doorbell_ring(&has_stopped);
  return unused;
}

static void free_memory(void) {
  crowd_close();
  rows_close();
  journal_close();
  if (empty.words) pages_release(empty.words, stack_bytes);
  empty.words = NULL;
}

static bool reserve_memory(const struct source_setting *setting, struct quota *memory) {
  size_t journal = MIN(quota_left(memory) / 4, LARGEST_JOURNAL);
  stack_bytes = raw_stack_capacity(setting->depth) * sizeof *empty.words;
  if (journal < SMALLEST_JOURNAL || !quota_take(memory, journal + stack_bytes)) return false;
  empty = (struct raw_stack){pages_reserve(stack_bytes), .frames_left = setting->depth + 1};
  return empty.words && journal_open(journal, setting->background) &&
         rows_open(memory, setting->depth) && crowd_open(memory);
}

const char *sampler_start(const struct source_setting *setting, struct quota *memory) {
  atomic_store_explicit(&must_stop, false, memory_order_relaxed);
  const char *lack = !reserve_memory(setting, memory) ? "Dunlin's memory is spent. Raise memory="
                     : !own_thread_start(work)        ? "the system has no thread to spare"
                                                      : NULL;
  if (lack) free_memory();
  return lack;
}

bool sampler_stop(int64_t deadline, int64_t *end) {
  // The doorbell orders this store before the sampler's load.
  atomic_store_explicit(&must_stop, true, memory_order_relaxed);
  doorbell_ring(&alarm_bell);
  if (!doorbell_wait(&has_stopped, deadline)) return false;
  struct tick tick = tick_now();
  crowd_end(&tick);
  free_memory();
  *end = tick.now;
  return true;
}

void sampler_wake(void) {
  doorbell_ring(&alarm_bell);
}

void sampler_wake_if_dozing(void) {
  if (atomic_load_explicit(&is_dozing, memory_order_relaxed) &&
      atomic_exchange_explicit(&is_dozing, false, memory_order_relaxed)) {
    sampler_wake();
  }
}
