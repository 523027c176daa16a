// An amount over time, in a fixed space however long the time is. It keeps the floor of each step
// of time: the least that the amount was then, which leaves out all that came and went.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_SERIES_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_SERIES_H

#include "tools/dunlin/query/moment.h"

enum { STEPS = 32, MOST_ZOOMS = 5 };

// Zoom 0 is the whole range, and each further one is the last quarter of the one before, so that a
// leak that began an hour ago shows in a recording of a week.
int zoom_count(struct range range);
struct range zoom_range(struct range range, int zoom);

// Which of `count` equal steps of a range a time lies in, or the nearest.
int step_at(struct range range, uint64_t time_ns, int count);

// Start from zero. Every call takes the same range, which is not empty.
struct series {
  int64_t amount;
  uint64_t settled_ns;     // the floors are known up to here
  float (*floors)[STEPS];  // for each zoom; NULL while the amount has always been 0
};

// The changes of one moment count as one. Time does not go back: an earlier one is the latest.
void series_add(struct series *series, struct range range, uint64_t time_ns, int64_t change);

// Adds an amount that turns out to have been there since an earlier time.
void series_add_since(struct series *series, struct range range, uint64_t since_ns,
                      uint64_t time_ns, int64_t amount);

// After the last change, and before the floors are read.
void series_finish(struct series *series, struct range range);

// Of finished series.
void series_subtract(struct series *from, const struct series *part, struct range range);

void series_release(struct series *series);

#endif
