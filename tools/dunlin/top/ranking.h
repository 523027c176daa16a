// The rows of `top`: methods for CPU, wall and timed calls, pairs of a class and a method for
// allocations and locks, and names for spans.
#ifndef DUNLIN_TOOLS_DUNLIN_TOP_RANKING_H
#define DUNLIN_TOOLS_DUNLIN_TOP_RANKING_H

#include "tools/dunlin/query/latency.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/top/feed.h"

// Self and total nanoseconds, bytes and objects, or nanoseconds and a count.
enum { MEASURES = 2 };

struct rank {
  struct text code;
  struct text allocated_class;  // or that of a lock
  uint64_t measures[MEASURES];
  uint64_t calls;          // only for time
  int state;               // for wall time, the enum wall_row_value with the most of it
  struct latency latency;  // only for spans
};

// Start from zero.
struct ranking {
  struct rank *rows;
  size_t count;
  size_t capacity;
  uint64_t wholes[MEASURES];
  struct symbols symbols;  // holds the rows' text
};

// Replaces the rows, with the largest in the measure `order` first.
void ranking_update(struct ranking *ranking, const struct feed *feed, const struct query *query,
                    int order);
void ranking_release(struct ranking *ranking);

#endif
