#include "agent/wall/crowd.h"

#include <sys/param.h>

#include "agent/spans/sampling.h"
#include "agent/threads/registry.h"
#include "agent/wall/journal.h"
#include "agent/wall/pace.h"
#include "agent/wall/roster.h"
#include "lockfree/pages.h"

// A thread that goes on beginning spans says so about once a second.
static const int64_t SPAN_MEMORY = 3 * SECOND;
static const int64_t NEVER = INT64_MAX;

// In a busy service, most requests outlast the youngest slow span while they wait for a core. So
// each span that turns slow makes the next have to be a little older, which wears off with time.
static const int64_t AGE_PER_SLOW_SPAN = 100 * MICROSECOND;

// Two stacks can have one anchor, so when all threads get every tick, some are sampled in turn even
// though their anchors are the same. In most programs that is all of them.
enum { PLACES_IN_TURN = 64 };

enum { PLACES_PAID_AT_ONCE = 64, PREFETCH_DISTANCE = 16 };

// All that a slow tick reads of an idle thread.
struct glance {
  uintptr_t java_thread;  // 0 when it has no anchor to go by
  struct anchor anchor;
  int64_t due;  // for a sample; NEVER when slow ticks leave it alone
};

struct member {
  bool is_watched;
  bool is_listed;       // in `in_spans`, where a place may outlast its thread
  int64_t quick_until;  // 0 unless it gets every tick
  struct watch watch;
};

// By the index of the thread's record.
static struct places {
  struct glance glances[MOST_THREADS + 1 + PREFETCH_DISTANCE];
  struct member members[MOST_THREADS + 1];
  uint16_t in_spans[MOST_THREADS + 1 + PREFETCH_DISTANCE];
} * places;

static size_t paid_for, in_spans_count, turn;
static struct quota *memory;
static int64_t last_slow_tick, last_quick_tick;
static int64_t slow_age;

struct news {
  const struct tick *tick;
  int64_t next_tick;
};

bool crowd_open(struct quota *quota) {
  memory = quota;
  paid_for = in_spans_count = 0;
  last_slow_tick = last_quick_tick = slow_age = 0;
  places = pages_reserve(sizeof *places);
  return places != NULL;
}

void crowd_close(void) {
  if (places) pages_release(places, sizeof *places);
  places = NULL;
}

static bool pay_for(size_t index) {
  size_t each = sizeof(struct glance) + sizeof(struct member) + roster_memory_per_thread();
  while (paid_for <= index) {
    if (!quota_take(memory, PLACES_PAID_AT_ONCE * each)) return false;
    for (int i = 0; i < PLACES_PAID_AT_ONCE; i++) places->glances[paid_for++].due = NEVER;
  }
  return true;
}

static bool is_watched(size_t index) {
  return index < paid_for && places->members[index].is_watched;
}

// A thread that has ended, or that there is no memory for, stays on offer. Its time goes to a mark.
static void admit(void *unused, size_t index) {
  (void)unused;
  if (roster_lifetime(index).end) return;
  if (!pay_for(index)) pace_count_loss();
  if (index >= paid_for || !roster_claim(index)) return;
  struct member *member = &places->members[index];
  watch_begin(&member->watch, registry_record(index), roster_lifetime(index).start);
  member->is_watched = true;
  places->glances[index] = (struct glance){0};
}

static bool dismiss(size_t index, const struct tick *tick, bool is_alive) {
  struct member *member = &places->members[index];
  int64_t end = roster_lifetime(index).end;
  places->glances[index] = (struct glance){.due = NEVER};
  member->quick_until = 0;
  // A second try must not add the time since the first.
  if (!end) roster_note_end(index, tick->now);
  member->is_watched = !watch_end(&member->watch, tick, end ? end : tick->now, is_alive && !end);
  if (member->is_watched) roster_tell(NEWS_DEPARTURE, index);
  return !member->is_watched;
}

static bool has_ended(size_t index) {
  return roster_lifetime(index).end || thread_is(registry_record(index), THREAD_EXITED);
}

static void on_departure(void *news, size_t index) {
  if (is_watched(index) && has_ended(index)) dismiss(index, ((struct news *)news)->tick, false);
}

static void give_every_tick(size_t index, int64_t now) {
  struct member *member = &places->members[index];
  member->quick_until = now + SPAN_MEMORY;
  places->glances[index] = (struct glance){.due = NEVER};
  if (!member->is_listed) places->in_spans[in_spans_count++] = (uint16_t)index;
  member->is_listed = true;
}

static void on_span(void *context, size_t index) {
  const struct news *news = context;
  if (!is_watched(index)) admit(NULL, index);
  if (!is_watched(index) || has_ended(index)) return;
  struct member *member = &places->members[index];
  // The span must not get half of the time since the last slow tick.
  if (!member->quick_until) {
    timesheet_extend(&member->watch.sheet, news->next_tick - news->tick->period);
  }
  give_every_tick(index, news->tick->now);
}

void crowd_take_news(const struct tick *tick, int64_t next_tick) {
  struct news news = {tick, next_tick};
  roster_each_news(NEWS_DEPARTURE, on_departure, &news);
  roster_each_news(NEWS_SPAN, on_span, &news);
}

bool crowd_has_spans(void) {
  return in_spans_count > 0;
}

// False when the thread needs no more quick ticks.
static bool tick_quick(size_t index, const struct tick *tick) {
  struct member *member = &places->members[index];
  if (!member->quick_until) return false;
  int64_t span_start = span_start_of(member->watch.row.thread);
  bool is_slow = span_start && tick->now - span_start >= slow_age;
  if (is_slow && last_quick_tick - span_start < slow_age) slow_age += AGE_PER_SLOW_SPAN;
  if (!watch_tick(&member->watch, tick, span_start, is_slow)) {
    dismiss(index, tick, false);
    return false;
  }
  if (span_start) member->quick_until = tick->now + SPAN_MEMORY;
  if (tick->now < member->quick_until) return true;
  member->quick_until = 0;
  places->glances[index].due = 0;
  return false;
}

static void prefetch_for_quick_tick(size_t index) {
  __builtin_prefetch(&places->members[index]);
  __builtin_prefetch(&places->members[index].watch.row);
  __builtin_prefetch(&registry_record(index)->spans);
}

static void review_slow_age(const struct tick *tick) {
  int64_t elapsed = MIN(tick->now - last_quick_tick, SECOND);
  slow_age -= elapsed * wall_pace.slow_spans_per_second / (SECOND / AGE_PER_SLOW_SPAN);
  slow_age = MAX(MIN(slow_age, tick->period * 3 / 2), YOUNGEST_SLOW_SPAN_NS);
}

void crowd_tick_quick(const struct tick *tick) {
  review_slow_age(tick);
  size_t kept = 0;
  for (size_t i = 0; i < in_spans_count; i++) {
    prefetch_for_quick_tick(places->in_spans[i + PREFETCH_DISTANCE / 4]);
    uint16_t index = places->in_spans[i];
    places->members[index].is_listed = tick_quick(index, tick);
    if (places->members[index].is_listed) places->in_spans[kept++] = index;
  }
  in_spans_count = kept;
  last_quick_tick = tick->now;
}

static void sample(size_t index, const struct tick *tick) {
  struct watch *watch = &places->members[index].watch;
  const struct impression *seen = &watch->impression;
  if (!watch_sample(watch, tick)) {
    dismiss(index, tick, false);
  } else if (span_start_of(watch->row.thread)) {
    give_every_tick(index, tick->now);
  } else {
    int64_t due = watch_next_due(watch, tick);
    uintptr_t java_thread = due && seen->anchor.sp ? seen->java_thread : 0;
    places->glances[index] = (struct glance){java_thread, seen->anchor, due};
  }
}

void crowd_tick_slow(const struct tick *tick) {
  roster_each_news(NEWS_ARRIVAL, admit, NULL);
  turn = turn + PLACES_IN_TURN < paid_for ? turn + PLACES_IN_TURN : 0;
  size_t in_turn = tick->stride == 1 ? PLACES_IN_TURN : 0;
  for (size_t index = 0; index < paid_for; index++) {
    const struct glance *glance = &places->glances[index];
    uintptr_t ahead = glance[PREFETCH_DISTANCE].java_thread;
    if (ahead) anchor_prefetch(ahead);
    if (glance->java_thread && !anchor_equal(anchor_of(glance->java_thread), glance->anchor)) {
      timesheet_extend(&places->members[index].watch.sheet, last_slow_tick);
      sample(index, tick);
    } else if (tick->now >= glance->due || (glance->java_thread && index - turn < in_turn)) {
      sample(index, tick);
    }
  }
  last_slow_tick = tick->now;
}

void crowd_follow_up(const struct tick *tick) {
  for (size_t index = 0; index < paid_for; index++) {
    if (is_watched(index)) watch_follow_up(&places->members[index].watch, tick);
  }
}

void crowd_end(const struct tick *tick) {
  roster_each_news(NEWS_ARRIVAL, admit, NULL);
  for (size_t index = 0; index < paid_for; index++) {
    if (!is_watched(index) || dismiss(index, tick, !has_ended(index))) continue;
    journal_record();
    dismiss(index, tick, false);
  }
  journal_record();
}
