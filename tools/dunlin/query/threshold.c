#include "tools/dunlin/query/threshold.h"

#include <stdlib.h>
#include <sys/param.h>

#include "lockfree/log_buckets.h"
#include "tools/dunlin/support/memory.h"
#include "tools/dunlin/support/scale.h"

// Kept spans are told apart to a twentieth of a percent. Each step has a second cell, for the part
// of it that reaches a threshold which was given as a duration.
enum { STEPS = 64, CELLS_PER_BUCKET = 2 * STEPS };

struct length_cell {
  uint32_t key;
  uint64_t count;
  uint64_t least_ns, most_ns;
};

static uint64_t bucket_start(uint32_t bucket) {
  if (bucket < 2 * LOG_BUCKETS_PER_OCTAVE) return bucket;
  uint64_t leading = bucket % LOG_BUCKETS_PER_OCTAVE + LOG_BUCKETS_PER_OCTAVE;
  return leading << MIN(bucket / LOG_BUCKETS_PER_OCTAVE - 1, LOG_OCTAVES);
}

static uint64_t bucket_width(uint32_t bucket) {
  return bucket_start(bucket + 1) - bucket_start(bucket);
}

static struct length_cell *find_cell(struct length_cells *cells, uint32_t key) {
  size_t low = 0;
  for (size_t high = cells->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (cells->items[middle].key < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low < cells->count && cells->items[low].key == key) return &cells->items[low];
  cells->items = reserve(cells->items, &cells->capacity, cells->count + 1, sizeof *cells->items);
  struct length_cell *cell = &cells->items[low];
  memmove(cell + 1, cell, (cells->count++ - low) * sizeof *cell);
  *cell = (struct length_cell){.key = key, .least_ns = UINT64_MAX};
  return cell;
}

void threshold_add_histogram(struct threshold *threshold, const struct histogram *histogram) {
  for (size_t i = 0; i < histogram->bucket_count; i++) {
    struct bucket_count added = histogram->buckets[i];
    if (added.count > 0) find_cell(&threshold->of_ended, added.bucket)->count += added.count;
    threshold->requests += added.count;
  }
}

void threshold_add_span(struct threshold *threshold, const struct span_selectors *selectors,
                        uint64_t duration_ns, bool is_running) {
  uint32_t bucket = log_bucket_of(duration_ns);
  uint64_t step = scale(duration_ns - bucket_start(bucket), STEPS, bucket_width(bucket));
  uint32_t key = bucket * CELLS_PER_BUCKET + 2 * (uint32_t)MIN(step, STEPS - 1) +
                 (duration_ns >= selectors->least_ns);
  struct length_cell *cell =
      find_cell(is_running ? &threshold->of_running : &threshold->of_kept, key);
  cell->count++;
  cell->least_ns = MIN(cell->least_ns, duration_ns);
  cell->most_ns = MAX(cell->most_ns, duration_ns);
}

static uint64_t count_between(const struct length_cells *cells, uint64_t from_ns, uint64_t to_ns) {
  uint64_t count = 0;
  for (size_t i = 0; i < cells->count; i++) {
    const struct length_cell *cell = &cells->items[i];
    if (cell->least_ns >= from_ns && cell->least_ns < to_ns) count += cell->count;
  }
  return count;
}

static uint64_t kept_in_bucket(const struct threshold *threshold, uint64_t from_ns) {
  return count_between(&threshold->of_kept, from_ns, bucket_start(threshold->bucket + 1));
}

// Sets the bucket's count, and gives that of those above it.
static uint64_t choose_bucket(struct threshold *threshold, uint32_t bucket) {
  uint64_t above = 0;
  threshold->bucket = bucket;
  for (size_t i = 0; i < threshold->of_ended.count; i++) {
    const struct length_cell *cell = &threshold->of_ended.items[i];
    if (cell->key == bucket) threshold->in_bucket = cell->count;
    if (cell->key > bucket) above += cell->count;
  }
  return above;
}

static uint64_t settle_duration(struct threshold *threshold, uint64_t ns) {
  uint32_t bucket = log_bucket_of(ns);
  uint64_t above = choose_bucket(threshold, bucket);
  uint64_t kept = kept_in_bucket(threshold, bucket_start(bucket));
  uint64_t end_ns = MAX(bucket_start(bucket + 1), ns);
  threshold->ns = ns;
  threshold->matched_in_bucket =
      kept > 0 ? scale(threshold->in_bucket, kept_in_bucket(threshold, ns), kept)
               : scale(threshold->in_bucket, end_ns - ns, bucket_width(bucket));
  return above;
}

// Lets the kept spans pass, from the slowest down, while that comes nearer to `wanted` of all in
// the bucket. Equal ones pass together. With `holds_slowest`, some always do.
static void cut_bucket(struct threshold *threshold, uint64_t wanted, bool holds_slowest) {
  uint32_t bucket = threshold->bucket;
  uint64_t all = threshold->in_bucket, kept = kept_in_bucket(threshold, bucket_start(bucket));
  uint64_t passing = 0;
  double ideal = (double)wanted * (double)kept / (double)all;
  threshold->ns = bucket_start(bucket + 1) - scale(bucket_width(bucket), wanted, all);
  if (holds_slowest && kept == 0) threshold->ns = bucket_start(bucket);
  for (size_t i = threshold->of_kept.count; i-- > 0;) {
    const struct length_cell *cell = &threshold->of_kept.items[i];
    if (cell->key / CELLS_PER_BUCKET != bucket) continue;
    if ((double)passing + (double)cell->count / 2 > ideal && (passing > 0 || !holds_slowest)) {
      if (passing == 0) threshold->ns = MAX(threshold->ns, cell->most_ns + 1);
      break;
    }
    passing += cell->count;
    threshold->ns = cell->least_ns;
  }
  bool is_as_near_as_can_be = (double)passing + 1 >= ideal && (double)passing <= ideal + 1;
  threshold->matched_in_bucket =
      kept < all && is_as_near_as_can_be ? wanted : scale(all, passing, kept);
}

// The percentile is the span of HdrHistogram's rank, and those after it match, or else the last.
static uint64_t settle_percentile(struct threshold *threshold, uint32_t percentile) {
  uint64_t requests = threshold->requests;
  if (requests == 0) return 0;
  uint64_t slower = scale(requests, WHOLE_IN_MILLIONTHS - percentile, WHOLE_IN_MILLIONTHS);
  const struct length_cell *cell = &threshold->of_ended.items[threshold->of_ended.count - 1];
  for (uint64_t seen = cell->count; seen <= slower && cell > threshold->of_ended.items;) {
    seen += (--cell)->count;
  }
  uint64_t above = choose_bucket(threshold, cell->key);
  cut_bucket(threshold, MAX(slower, 1) - above, above == 0);
  return above;
}

void threshold_settle(struct threshold *threshold, const struct span_selectors *selectors) {
  uint64_t above = selectors->percentile != 0 ? settle_percentile(threshold, selectors->percentile)
                                              : settle_duration(threshold, selectors->least_ns);
  threshold->kept = count_between(&threshold->of_kept, threshold->ns, UINT64_MAX);
  threshold->running = count_between(&threshold->of_running, threshold->ns, UINT64_MAX);
  // A histogram is dated up to a second after its spans, so near the range's ends the two differ.
  threshold->matched = MAX(above + threshold->matched_in_bucket, threshold->kept);
  threshold->requests = MAX(threshold->requests, threshold->matched);
  free(threshold->of_ended.items);
  free(threshold->of_kept.items);
  free(threshold->of_running.items);
  threshold->of_ended = threshold->of_kept = threshold->of_running = (struct length_cells){0};
}

void threshold_count_matches(struct threshold *threshold, const struct histogram *histogram,
                             uint64_t *values) {
  for (size_t i = 0; i < histogram->bucket_count; i++) {
    struct bucket_count added = histogram->buckets[i];
    if (added.bucket < threshold->bucket) continue;
    if (added.bucket == threshold->bucket && threshold->in_bucket > 0) {
      // What rounding leaves goes to the next histogram, so that the counts add up.
      unsigned __int128 share =
          (unsigned __int128)added.count * threshold->matched_in_bucket + threshold->remainder;
      added.count = (uint64_t)(share / threshold->in_bucket);
      threshold->remainder = (uint64_t)(share % threshold->in_bucket);
    }
    values[SPAN_COUNT] += added.count;
    values[SPAN_NS] += added.count * MAX(log_bucket_middle(added.bucket), threshold->ns);
  }
}
