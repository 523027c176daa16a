#include "agent/locks/waits.h"

#include <assert.h>
#include <stdalign.h>
#include <sys/param.h>

#include "lockfree/checking.h"
#include "lockfree/metered_pool.h"
#include "lockfree/pages.h"

// A token is the low bits of the start, above the record's index. No record has index 0.
enum { INDEX_BITS = 17, MOST_WAITS = 1 << INDEX_BITS, RECORD_SIZE = 64 };
static const uint64_t TIME_IN_TOKEN = UINT64_MAX >> (INDEX_BITS + 2);
static const uint64_t IS_TOKEN = UINT64_C(1) << 63, IS_SKIPPED = UINT64_C(1) << 62;

// A stamp is 0, or the start with OPEN, or the end with ENDED. The collector sets WATCHED.
static const uint64_t OPEN = UINT64_C(1) << 63, ENDED = UINT64_C(1) << 62;
static const uint64_t WATCHED = UINT64_C(1) << 61, ABANDONED = UINT64_C(1) << 60;
static const uint64_t TIME_IN_STAMP = (UINT64_C(1) << 60) - 1;

struct record {
  struct wait_start start;
  uint64_t earlier_ns, earlier_count;  // of the same thread at the same site, with no span
  uint64_t uncounted_cost;
  int64_t reported_ns;  // -1 until the wait is counted
};

static_assert(sizeof(struct record) == RECORD_SIZE, "a record fills a block");

static _Atomic(_Atomic(uint64_t) *) all_stamps;  // never unmapped
static struct metered_pool records;
static _Atomic(int64_t) threshold, shortest_with_span, opened_at;
static atomic_bool is_open;
static struct {
  alignas(CACHE_LINE) atomic_size_t inside;
  atomic_size_t taken;  // since the last collection
  atomic_bool has_asked;
  _Atomic(uint64_t) unplaced_ns, unplaced_count, unplaced_cost, unplaced_lost, begun;
} busy;

static _Atomic(uint64_t) *stamps(void) {
  // Acquire: pairs with the store in waits_open.
  return atomic_load_explicit(&all_stamps, memory_order_acquire);
}

static uint64_t take_total(_Atomic(uint64_t) *total) {
  return atomic_exchange_explicit(total, 0, memory_order_relaxed);
}

bool waits_open(struct quota *quota, size_t memory, int64_t now) {
  size_t count = MIN(memory / (RECORD_SIZE + sizeof(uint64_t)), MOST_WAITS);
  if (!stamps()) all_stamps = pages_reserve(MOST_WAITS * sizeof(uint64_t));
  if (!stamps() || !quota_take(quota, count * sizeof(uint64_t)) ||
      !metered_pool_init(&records, RECORD_SIZE, count * RECORD_SIZE, quota)) {
    return false;
  }
  opened_at = now;
  busy.unplaced_ns = busy.unplaced_count = busy.unplaced_cost = busy.unplaced_lost = busy.begun = 0;
  is_open = true;
  return true;
}

// Each side writes its own word and then reads the other's, all sequentially consistent.
bool waits_close(void) {
  is_open = false;
  return busy.inside == 0;
}

bool waits_enter(void) {
  busy.inside++;
  race_window();
  if (is_open) return true;
  waits_leave();
  return false;
}

bool waits_are_open(void) {
  return is_open;
}

void waits_leave(void) {
  busy.inside--;
}

void waits_release(void) {
  metered_pool_release(&records);
  if (stamps()) pages_clear((void *)stamps(), MOST_WAITS * sizeof(uint64_t));
}

void waits_set_limits(struct wait_limits limits) {
  atomic_store_explicit(&threshold, limits.threshold, memory_order_relaxed);
  atomic_store_explicit(&shortest_with_span, limits.shortest_with_span, memory_order_relaxed);
}

struct wait_limits waits_limits(void) {
  return (struct wait_limits){atomic_load_explicit(&threshold, memory_order_relaxed),
                              atomic_load_explicit(&shortest_with_span, memory_order_relaxed)};
}

static struct record *record_at(uint32_t index) {
  return metered_pool_at(&records, index * RECORD_SIZE);
}

static uint64_t token_for(uint32_t index, int64_t start) {
  return IS_TOKEN | ((uint64_t)start & TIME_IN_TOKEN) << INDEX_BITS | index;
}

// Gives 0 with no count when the wait is too short, or has been reported up to `until`.
static struct wait_report report_of(const struct record *record, int64_t until) {
  const struct wait_start *start = &record->start;
  struct wait_limits limits = waits_limits();
  int64_t length = MAX(until - start->time, 0), net = MAX(length - start->cost, 0);
  bool is_new = record->reported_ns < 0;
  struct wait_report report = {start->site, 0, start->tid, until, 0, 0};
  if (is_new && net < limits.threshold) return report;
  if (net >= limits.shortest_with_span) report.span = start->span;
  uint64_t weight = is_new && length < LONGEST_WEIGHTED_NS ? 1U + start->skipped : 1;
  report.ns = weight * (uint64_t)MAX(length - MAX(record->reported_ns, 0), 0);
  report.count = weight * is_new;
  return report;
}

static bool take_ended(uint32_t index, uint64_t stamp) {
  race_window();
  // Acquire: pairs with the releases in waits_begin and reuse, through the exchange in finish.
  return atomic_compare_exchange_strong_explicit(&stamps()[index], &stamp, 0, memory_order_acquire,
                                                 memory_order_relaxed);
}

// Takes an ended record whose wait can be dropped, or added to the earlier ones of the next.
static bool reuse(uint32_t index, const struct wait_start *next) {
  uint64_t stamp = atomic_load_explicit(&stamps()[index], memory_order_relaxed);
  if ((stamp & (ENDED | WATCHED)) != ENDED || !take_ended(index, stamp)) return false;
  struct record *record = record_at(index);
  struct wait_report last = report_of(record, (int64_t)(stamp & TIME_IN_STAMP));
  bool is_alike = last.site == next->site && last.tid == next->tid && !last.span;
  if ((last.count || record->earlier_count) && !is_alike) {
    // Release: pairs with the acquire in take_ended.
    atomic_store_explicit(&stamps()[index], stamp, memory_order_release);
    return false;
  }
  record->earlier_ns += last.ns;
  record->earlier_count += last.count;
  lock_sites_drop(last.site);
  return true;
}

static uint32_t take_new(void) {
  atomic_fetch_add_explicit(&busy.taken, 1, memory_order_relaxed);
  uint32_t index = metered_pool_take(&records) / RECORD_SIZE;
  if (index) *record_at(index) = (struct record){.reported_ns = -1};
  return index;
}

uint64_t waits_begin(const struct wait_start *start, uint32_t *last) {
  atomic_fetch_add_explicit(&busy.begun, 1U + start->skipped, memory_order_relaxed);
  uint32_t index = reuse(*last, start) ? *last : take_new();
  if (!index) {
    lock_sites_drop(start->site);
    waits_add_cost(start->cost);
    return waits_begin_unplaced(start->time);
  }
  *last = index;
  record_at(index)->start = *start;
  record_at(index)->uncounted_cost += start->cost;
  race_window();
  // Release: pairs with the acquires in take_ended and watch.
  atomic_store_explicit(&stamps()[index], OPEN | (uint64_t)start->time, memory_order_release);
  return token_for(index, start->time);
}

uint64_t waits_begin_unplaced(int64_t time) {
  return token_for(0, time);
}

uint64_t waits_begin_skipped(int64_t time) {
  return token_for(0, time) | IS_SKIPPED;
}

void waits_add_cost(uint64_t ns) {
  atomic_fetch_add_explicit(&busy.unplaced_cost, ns, memory_order_relaxed);
}

bool waits_want_collecting(void) {
  return atomic_load_explicit(&busy.taken, memory_order_relaxed) >
             pool_capacity(records.pool) / 4 &&
         !atomic_exchange_explicit(&busy.has_asked, true, memory_order_relaxed);
}

// Only the collector's WATCHED can get in the way, and only once.
static void finish(uint64_t token, uint64_t ending) {
  uint32_t index = token % MOST_WAITS;
  _Atomic(uint64_t) *place = stamps() ? &stamps()[index] : NULL;
  uint64_t stamp = place ? atomic_load_explicit(place, memory_order_relaxed) : 0;
  while (stamp & OPEN && token_for(index, (int64_t)(stamp & TIME_IN_STAMP)) == token) {
    race_window();
    if (atomic_compare_exchange_strong_explicit(place, &stamp, ending | (stamp & WATCHED),
                                                memory_order_relaxed, memory_order_relaxed)) {
      return;
    }
  }
}

static void end_unplaced(uint64_t token, int64_t time) {
  int64_t length = (int64_t)(((uint64_t)time - (token >> INDEX_BITS)) & TIME_IN_TOKEN);
  bool is_stale = time - length < atomic_load_explicit(&opened_at, memory_order_relaxed);
  if (is_stale || length < waits_limits().threshold) return;
  if (token & IS_SKIPPED && length < LONGEST_WEIGHTED_NS) return;
  atomic_fetch_add_explicit(&busy.unplaced_ns, (uint64_t)length, memory_order_relaxed);
  atomic_fetch_add_explicit(&busy.unplaced_count, 1, memory_order_relaxed);
}

void waits_end(uint64_t token, int64_t time) {
  if (token % MOST_WAITS) {
    finish(token, ENDED | (uint64_t)time);
  } else if (token) {
    end_unplaced(token, time);
  }
}

void waits_abandon(uint64_t token) {
  static _Atomic(uint64_t) latest_unplaced;
  if (token % MOST_WAITS) {
    finish(token, ENDED | WATCHED | ABANDONED);
  } else if (token && atomic_exchange(&latest_unplaced, token) != token) {
    atomic_fetch_add_explicit(&busy.unplaced_lost, 1, memory_order_relaxed);
  }
}

bool waits_is_pending(uint32_t last) {
  return atomic_load_explicit(&stamps()[last], memory_order_relaxed) != 0;
}

// From then on no thread takes the record, so that even one who always waits is collected.
static bool watch(uint32_t index, uint64_t stamp) {
  race_window();
  // Acquire: pairs with the release in waits_begin.
  return stamp & WATCHED ||
         atomic_compare_exchange_strong_explicit(&stamps()[index], &stamp, stamp | WATCHED,
                                                 memory_order_acquire, memory_order_relaxed);
}

struct collection {
  int64_t now, begun_by;
  void (*report)(const struct wait_report *report);
  struct wait_totals totals;
};

static void report_earlier(struct collection *collection, struct record *record) {
  const struct wait_start *start = &record->start;
  if (record->earlier_count) {
    collection->report(&(struct wait_report){start->site, 0, start->tid, start->time,
                                             record->earlier_ns, record->earlier_count});
  }
  collection->totals.cost_ns += record->uncounted_cost;
  record->earlier_ns = record->earlier_count = record->uncounted_cost = 0;
}

static void report_until(struct collection *collection, struct record *record, int64_t until) {
  struct wait_report report = report_of(record, until);
  if (!report.count && !report.ns) return;
  record->reported_ns = MAX(until - record->start.time, 0);
  collection->report(&report);
}

// False when a thread got in between.
static bool collect_one(struct collection *collection, uint32_t index) {
  uint64_t stamp = atomic_load_explicit(&stamps()[index], memory_order_relaxed);
  if (!stamp) return true;
  if (!(stamp & OPEN ? watch(index, stamp) : take_ended(index, stamp))) return false;
  struct record *record = record_at(index);
  report_earlier(collection, record);
  if (stamp & OPEN) {
    collection->totals.open++;
    if (record->start.time <= collection->begun_by)
      report_until(collection, record, collection->now);
    return true;
  }
  if (stamp & ABANDONED) {
    collection->totals.abandoned++;
  } else {
    report_until(collection, record, (int64_t)(stamp & TIME_IN_STAMP));
  }
  lock_sites_drop(record->start.site);
  metered_pool_give(&records, index * RECORD_SIZE);
  return true;
}

struct wait_totals waits_collect(int64_t now, int64_t begun_by,
                                 void (*report)(const struct wait_report *report)) {
  struct collection collection = {now, begun_by, report, {0}};
  atomic_store_explicit(&busy.taken, 0, memory_order_relaxed);
  atomic_store_explicit(&busy.has_asked, false, memory_order_relaxed);
  uint32_t end = metered_pool_end(&records) / RECORD_SIZE;
  for (uint32_t index = 1; index < end; index++) {
    if (!collect_one(&collection, index)) collect_one(&collection, index);
  }
  metered_pool_rewind(&records);
  collection.totals.unplaced_count = take_total(&busy.unplaced_count);
  collection.totals.unplaced_ns = take_total(&busy.unplaced_ns);
  collection.totals.cost_ns += take_total(&busy.unplaced_cost);
  collection.totals.abandoned += take_total(&busy.unplaced_lost);
  collection.totals.begun = take_total(&busy.begun);
  return collection.totals;
}
