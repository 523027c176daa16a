#include "tools/dunlin/query/scatter.h"

#include <math.h>
#include <stdlib.h>

#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/stack_file.h"

void variances_add(struct variances *variances, uint32_t node, double variance) {
  variances->items =
      reserve(variances->items, &variances->capacity, (size_t)node + 1, sizeof *variances->items);
  while (variances->count <= node) variances->items[variances->count++] = 0;
  variances->items[node] += variance;
}

static int rising(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

// A file does not say how many samples its bytes or nanoseconds come from. But many stacks of any
// profile were seen just once, so the lower quartile of the counts is about one sample, or more.
static double grain_of(const struct collapsed_file *file, const struct query *query) {
  enum event_kind kind = kind_of(query->event);
  if (kind == EVENT_TIME && query->value == TIME_CALLS) return 0;
  bool is_weighed = query->event->values[query->value].noun == NULL || kind == EVENT_ALLOC ||
                    query->event->levels != NULL;
  if (!is_weighed || file->stack_count == 0) return 1;
  uint64_t *counts = allocate(file->stack_count, sizeof *counts);
  for (size_t i = 0; i < file->stack_count; i++) counts[i] = file->stacks[i].count;
  qsort(counts, file->stack_count, sizeof *counts, rising);
  uint64_t grain = counts[file->stack_count / 4];
  free(counts);
  return (double)grain;
}

struct scatter scatter_start(const struct segment *segment, const struct recording *recording,
                             const struct query *query) {
  return (struct scatter){
      segment, query,
      .grain = recording->file != NULL ? grain_of(&recording->file->parsed, query) : 0};
}

// What was counted is written a little later, so an interval outlasts its being switched off.
static uint64_t interval_at(struct scatter *scatter, const struct sample *sample) {
  const struct revision *known = scatter->revision;
  if (known != NULL && revision_overlaps(known, sample->time_ns, sample->time_ns + 1)) {
    return scatter->interval;
  }
  scatter->interval = 0;
  for (size_t i = 0; i < scatter->segment->revision_count; i++) {
    const struct revision *revision = &scatter->segment->revisions[i];
    if (revision->from_ns > sample->time_ns) break;
    uint64_t interval = revision_number(revision, events[sample->event].interval_property);
    if (interval != 0) scatter->interval = interval;
    scatter->revision = revision;
  }
  return scatter->interval;
}

// Only the sum of these durations is known. They are taken to be spread exponentially.
static double of_durations(double ns, uint64_t count) {
  return ns * ns * 2 / (fmax((double)count, 1) + 1);
}

// A native site's record has all its samples since the last. Each stood for at most the interval
// and its own size.
static double of_native(double amount, const struct sample *sample, uint64_t interval) {
  double bytes = (double)sample->values[0], size = bytes / fmax((double)sample->values[1], 1);
  return amount * amount / fmax(bytes / ((double)interval + size + 1), 1);
}

double scatter_of(struct scatter *scatter, const struct sample *sample) {
  const struct query *query = scatter->query;
  uint64_t row[ROW_VALUES] = {0};
  values_add_sample(row, event_is_level(sample->event) ? first_level_value(query->event) : 0,
                    sample);
  double amount = (double)row[query->value];
  if (query->is_of_file) return amount * fmin(amount, scatter->grain);
  switch (sample->event) {
    case EVENT_COUNTER:
      return 0;
    case EVENT_TIME:
      return query->value == TIME_CALLS ? 0 : of_durations(amount, sample->values[TIME_CALLS]);
    case EVENT_LOCK:
      return query->value == LOCK_WAITS ? amount : of_durations(amount, sample->values[LOCK_WAITS]);
    case EVENT_NATIVE:
    case EVENT_NATIVE_LIVE: {
      uint64_t interval = interval_at(scatter, sample);
      return interval == 1 ? 0 : of_native(amount, sample, interval);
    }
    case EVENT_ALLOC:
      return interval_at(scatter, sample) == 1 ? 0 : amount * amount;
    default:
      // A record that stands for several intervals is still one look at the thread.
      return amount * amount;
  }
}
