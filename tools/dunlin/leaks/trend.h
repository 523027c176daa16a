// Whether an amount keeps growing.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_TREND_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_TREND_H

#include "tools/dunlin/leaks/series.h"

struct evidence {
  const struct series *series;  // finished
  struct range range;
  double least_growth;
  double sample_bytes;  // the variance that each byte brings; 0 when exact
  double freed;         // all that the amount ever fell by
  uint64_t looks;       // how often it was measured

  // A heap object counts only once it has survived a collection.
  uint64_t known_to_ns;
  double unknown;  // the most that can have been added since then
};

enum course { COURSE_FLAT, COURSE_LEVELLED, COURSE_GROWING };

struct trend {
  enum course course;
  int zoom;       // the widest at which it grows, else 0
  double growth;  // without a jump at the start, if it is growing
  uint64_t since_ns;
};

struct trend trend_of(const struct evidence *evidence);

// How far the amount has moved, up or down, after the first part of a zoom.
double trend_span(const struct series *series, int zoom);

#endif
