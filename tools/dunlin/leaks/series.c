#include "tools/dunlin/leaks/series.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/memory.h"

static const uint64_t SHORTEST_ZOOM_NS = NS_PER_MINUTE;

struct range zoom_range(struct range range, int zoom) {
  return (struct range){range.to_ns - ((range.to_ns - range.from_ns) >> 2 * zoom), range.to_ns};
}

int zoom_count(struct range range) {
  int count = 1;
  while (count < MOST_ZOOMS && (range.to_ns - range.from_ns) >> 2 * count >= SHORTEST_ZOOM_NS) {
    count++;
  }
  return count;
}

int step_at(struct range range, uint64_t time_ns, int count) {
  if (time_ns <= range.from_ns) return 0;
  if (time_ns >= range.to_ns) return count - 1;
  return (int)((unsigned __int128)(time_ns - range.from_ns) * count /
               (range.to_ns - range.from_ns));
}

// How many steps have begun before this time.
static int steps_begun(struct range range, uint64_t time_ns) {
  return time_ns > range.from_ns ? step_at(range, time_ns - 1, STEPS) + 1 : 0;
}

static void settle(struct series *series, struct range range, uint64_t time_ns) {
  time_ns = MIN(time_ns, range.to_ns);
  if (time_ns <= series->settled_ns) return;
  for (int zoom = 0; series->floors != NULL && zoom < zoom_count(range); zoom++) {
    struct range part = zoom_range(range, zoom);
    float *floors = series->floors[zoom], amount = (float)series->amount;
    int begun = steps_begun(part, series->settled_ns), end = steps_begun(part, time_ns);
    for (int step = step_at(part, series->settled_ns, STEPS); step < end; step++) {
      floors[step] = step < begun ? MIN(floors[step], amount) : amount;
    }
  }
  series->settled_ns = time_ns;
}

void series_add(struct series *series, struct range range, uint64_t time_ns, int64_t change) {
  if (change == 0) return;
  settle(series, range, time_ns);
  if (series->floors == NULL) series->floors = allocate(zoom_count(range), sizeof *series->floors);
  series->amount += change;
}

void series_add_since(struct series *series, struct range range, uint64_t since_ns,
                      uint64_t time_ns, int64_t amount) {
  series_add(series, range, time_ns, amount);
  for (int zoom = 0; amount != 0 && zoom < zoom_count(range); zoom++) {
    struct range part = zoom_range(range, zoom);
    int end = steps_begun(part, series->settled_ns);
    for (int step = steps_begun(part, since_ns); step < end; step++) {
      series->floors[zoom][step] += (float)amount;
    }
  }
}

void series_finish(struct series *series, struct range range) {
  settle(series, range, range.to_ns);
}

void series_subtract(struct series *from, const struct series *part, struct range range) {
  if (from->floors == NULL || part->floors == NULL) return;
  from->amount -= part->amount;
  for (int zoom = 0; zoom < zoom_count(range); zoom++) {
    for (int step = 0; step < STEPS; step++) from->floors[zoom][step] -= part->floors[zoom][step];
  }
}

void series_release(struct series *series) {
  free(series->floors);
}
