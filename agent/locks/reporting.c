#include "agent/locks/reporting.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/locks/lock_probes.h"
#include "agent/locks/waiter.h"
#include "agent/stack/java_names.h"
#include "agent/threads/registry.h"

enum { MOST_ROWS = 1024, PLACE_BITS = 11 };

// Waits in different spans cannot be merged. Beyond this rate only the longer ones keep theirs.
enum { WAITS_WITH_SPANS_A_SECOND = 1000 };
static const int64_t SHORTEST_WORTH_DOUBLING = MICROSECOND;

static struct wait_report rows[MOST_ROWS];
static size_t row_count;
static uint16_t places[1 << PLACE_BITS];  // indexes of rows, plus one

static uint64_t waits_with_spans;
static int64_t counted_since;

void lock_reporting_set_threshold(int64_t threshold) {
  if (threshold != waits_limits().threshold)
    waits_set_limits((struct wait_limits){threshold, threshold});
}

static void review_spans(int64_t now) {
  bool is_too_many = waits_with_spans > WAITS_WITH_SPANS_A_SECOND;
  if (!is_too_many && now - counted_since < SECOND) return;
  struct wait_limits limits = waits_limits();
  int64_t shortest = limits.shortest_with_span;
  if (waits_with_spans < WAITS_WITH_SPANS_A_SECOND / 4) shortest /= 2;
  for (; waits_with_spans > WAITS_WITH_SPANS_A_SECOND; waits_with_spans /= 2) {
    shortest = MIN(2 * MAX(shortest, SHORTEST_WORTH_DOUBLING), 100 * SECOND);
  }
  waits_set_limits((struct wait_limits){limits.threshold, MAX(shortest, limits.threshold)});
  waits_with_spans = 0;
  counted_since = now;
}

static uint32_t context_of(struct lock_site *site) {
  static char signature[JAVA_NAME_CAPACITY + 2];
  if (!site) return aggregator_mark(MARK_OVERFLOW);
  if (site->generation == aggregator_generation()) return site->context;
  uint64_t *words = aggregator_scratch();
  lock_sites_read(site, signature + 1, words);
  uint32_t caller = aggregator_trimmed_stack(words, site->word_count, lock_probes_is_inner);
  signature[0] = 'L';
  signature[site->name_size + 1] = ';';
  struct text type = signature[1] == '[' ? (struct text){signature + 1, site->name_size}
                                         : (struct text){signature, site->name_size + 2};
  site->context = site->name_size ? aggregator_allocation(caller, type) : caller;
  site->generation = aggregator_generation();
  return site->context;
}

static void add_sample(const struct wait_report *row) {
  aggregator_make_room();
  aggregator_add_sample(&(struct sample){
      .time_ns = aggregator_epoch_time(row->until),
      .thread = row->tid == VIRTUAL_THREADS_TID
                    ? aggregator_thread_group("[virtual threads]")
                    : aggregator_thread(registry_recall(row->tid), row->until),
      .context = context_of(row->site),
      .event = EVENT_LOCK,
      .values = {[LOCK_NS] = row->ns, [LOCK_WAITS] = row->count},
      .span = row->span,
  });
}

static void empty_rows(void) {
  for (size_t i = 0; i < row_count; i++) add_sample(&rows[i]);
  if (row_count) memset(places, 0, sizeof places);
  row_count = 0;
}

static void merge(const struct wait_report *report) {
  if (row_count == MOST_ROWS) empty_rows();
  uint64_t key = (uintptr_t)report->site ^ (uint64_t)report->tid << 32 ^ report->span;
  size_t place = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PLACE_BITS);
  for (; places[place]; place = (place + 1) % (1 << PLACE_BITS)) {
    struct wait_report *row = &rows[places[place] - 1];
    if (row->site != report->site || row->tid != report->tid || row->span != report->span) continue;
    row->until = MAX(row->until, report->until);
    row->ns += report->ns;
    row->count += report->count;
    return;
  }
  waits_with_spans += report->span && report->count;
  rows[row_count++] = *report;
  places[place] = (uint16_t)row_count;
}

struct wait_totals lock_reporting_collect(int64_t now, int64_t begun_by) {
  struct wait_totals totals = waits_collect(now, begun_by, merge);
  empty_rows();
  if (totals.unplaced_ns || totals.unplaced_count) {
    aggregator_add(NULL, now, EVENT_LOCK, aggregator_mark(MARK_OVERFLOW), totals.unplaced_ns,
                   totals.unplaced_count);
  }
  review_spans(now);
  return totals;
}
