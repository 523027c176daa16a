#include "agent/spans/histograms.h"

#include <ctype.h>
#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/aggregate/thread_names.h"
#include "agent/jvm/jvm.h"
#include "agent/spans/names.h"
#include "agent/spans/nest.h"

// Past so many threads, a name's rows are by group. Past so many groups, the rest share one.
enum { MOST_THREADS = 16, MOST_GROUPS = 64 };
// With a thread for each request, their names would be most of the recording.
enum { MOST_NAMED_ENDED_THREADS = 64 };
enum { LONGEST_GROUP_NAME = 255 };
static const int64_t GROUP_LIFE = 10 * SECOND;

void (*histograms_diversion)(uint32_t name, const struct histogram *histogram, uint64_t ns);

// Each name's rows, in which those of one thread are adjacent.
static uint32_t lists[SPAN_NAME_COUNT];
static uint32_t names_end, ended_threads;

static uint32_t group_named_like(struct text name) {
  char pattern[LONGEST_GROUP_NAME + 1];
  size_t size = 0;
  for (size_t i = 0; i < name.size && size < LONGEST_GROUP_NAME; i++) {
    if (!isdigit((unsigned char)name.bytes[i])) {
      pattern[size++] = name.bytes[i];
    } else if (i == 0 || !isdigit((unsigned char)name.bytes[i - 1])) {
      pattern[size++] = '*';
    }
  }
  pattern[size] = '\0';
  return aggregator_thread_group(pattern);
}

static uint32_t group_of(struct thread *thread) {
  struct span_nest *nest = nest_of(&thread->spans);
  int64_t now = clock_now();
  bool is_stale = now > nest->group.read_at + GROUP_LIFE && !jvm_is_collecting();
  if (is_stale || nest->group.generation != aggregator_generation()) {
    nest->group.id = group_named_like(thread_names_current(thread));
    nest->group.generation = aggregator_generation();
    nest->group.read_at = now;
  }
  return nest->group.id;
}

static void take_row(void *origin, struct tally_row *row) {
  uint32_t name = tally_name(row);
  row->origin = *(struct row_origin *)origin;
  row->next = lists[name];
  lists[name] = metered_pool_offset(&span_store.blocks, row);
  names_end = MAX(names_end, name + 1);
}

void histograms_add(struct thread *thread, struct span_tally *tally, bool has_ended) {
  if (!tally) return;
  struct row_origin origin = {.thread = has_ended ? NULL : thread, .tid = thread_tid(thread)};
  if (has_ended) {
    if (ended_threads++ < MOST_NAMED_ENDED_THREADS) {
      origin.id = aggregator_thread(thread, clock_now());
    }
    origin.group = group_of(thread);
    origin.generation = aggregator_generation();
  }
  tally_break_up(tally, take_row, &origin);
}

static uint32_t group_in(const struct row_origin *origin) {
  if (origin->thread) return group_of(origin->thread);
  return origin->generation == aggregator_generation() ? origin->group : aggregator_thread(NULL, 0);
}

static uint32_t thread_in(const struct row_origin *origin, int64_t now) {
  if (origin->thread) return aggregator_thread(origin->thread, now);
  bool has_id = origin->id && origin->generation == aggregator_generation();
  return has_id ? origin->id : group_in(origin);
}

// The rows that make one histogram.
static struct {
  uint64_t counts[LOG_BUCKETS];
  uint32_t from, to;
  uint64_t ns;
} sum = {.from = LOG_BUCKETS};

// Takes the row out of its list.
static void add_to_sum(uint32_t *link) {
  struct tally_row *row = span_block_at(*link);
  uint32_t first = tally_first_bucket(row);
  for (uint32_t i = 0; i < LOG_BUCKETS_PER_OCTAVE; i++) sum.counts[first + i] += row->counts[i];
  sum.from = MIN(sum.from, first);
  sum.to = MAX(sum.to, first + LOG_BUCKETS_PER_OCTAVE);
  sum.ns += row->ns;
  *link = row->next;
  span_block_give(row);
}

static void record(const struct histogram *histogram, uint64_t count, uint64_t ns) {
  aggregator_add_sample(&(struct sample){
      .time_ns = histogram->time_ns,
      .thread = histogram->thread,
      .context = aggregator_callee(CONTEXT_ROOT, histogram->frame),
      .event = EVENT_SPAN,
      .values = {[SPAN_COUNT] = count, [SPAN_NS] = ns},
  });
  aggregator_add_histogram(histogram);
}

static uint64_t write_sum(uint32_t name, uint32_t thread, int64_t now) {
  static struct bucket_count buckets[LOG_BUCKETS];
  uint64_t time = aggregator_epoch_time(now), count = 0;
  struct histogram histogram = {time, thread, span_name_frame(name), EVENT_SPAN, buckets, 0};
  for (uint32_t bucket = sum.from; bucket < sum.to; bucket++) {
    if (!sum.counts[bucket]) continue;
    buckets[histogram.bucket_count++] = (struct bucket_count){bucket, sum.counts[bucket]};
    count += sum.counts[bucket];
    sum.counts[bucket] = 0;
  }
  if (histograms_diversion) {
    histograms_diversion(name, &histogram, sum.ns);
  } else {
    record(&histogram, count, sum.ns);
  }
  sum.from = LOG_BUCKETS, sum.to = 0, sum.ns = 0;
  return count;
}

static struct tally_row *row_at(uint32_t offset) {
  return span_block_at(offset);
}

static bool has_many_threads(uint32_t list) {
  uint32_t threads = 0;
  for (uint32_t last = 0; list && threads <= MOST_THREADS; list = row_at(list)->next) {
    threads += row_at(list)->origin.tid != last;
    last = row_at(list)->origin.tid;
  }
  return threads > MOST_THREADS;
}

// These two sum the rows that go with the list's first, and give their thread.

static uint32_t sum_thread(uint32_t *list, int64_t now) {
  struct row_origin first = row_at(*list)->origin;
  while (*list && row_at(*list)->origin.tid == first.tid) add_to_sum(list);
  return thread_in(&first, now);
}

static uint32_t sum_group(uint32_t *list, int64_t now, bool takes_all) {
  struct row_origin first = row_at(*list)->origin;
  uint32_t group = takes_all ? aggregator_thread(NULL, 0) : first.group;
  bool is_alone = true;
  while (*list) {
    struct tally_row *row = row_at(*list);
    if (takes_all || row->origin.group == group) {
      is_alone &= row->origin.tid == first.tid;
      add_to_sum(list);
    } else {
      list = &row->next;
    }
  }
  return is_alone ? thread_in(&first, now) : group;
}

static uint64_t write_name(uint32_t name, int64_t now) {
  uint32_t *list = &lists[name];
  bool is_by_group = has_many_threads(*list);
  for (uint32_t at = *list; is_by_group && at; at = row_at(at)->next) {
    row_at(at)->origin.group = group_in(&row_at(at)->origin);
  }
  uint64_t count = 0;
  for (int written = 0; *list; written++) {
    uint32_t thread =
        is_by_group ? sum_group(list, now, written == MOST_GROUPS) : sum_thread(list, now);
    count += write_sum(name, thread, now);
  }
  return count;
}

uint64_t histograms_write(int64_t now) {
  uint64_t count = 0;
  for (uint32_t name = 0; name < names_end; name++) {
    if (!lists[name]) continue;
    aggregator_make_room();
    count += write_name(name, now);
  }
  names_end = ended_threads = 0;
  return count;
}
