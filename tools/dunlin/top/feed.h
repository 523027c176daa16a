// The last few seconds of a recording, kept up to date. An update reads only what was appended, and
// lists the folder only when that has changed.
#ifndef DUNLIN_TOOLS_DUNLIN_TOP_FEED_H
#define DUNLIN_TOOLS_DUNLIN_TOP_FEED_H

#include <time.h>

#include "tools/dunlin/query/recording.h"

struct followed {
  int fd;
  struct segment *segment;
  bool is_live;  // its JVM holds it open
};

// Set the first two and zero the rest.
struct feed {
  const struct scope *scope;
  uint64_t window_ns;

  struct followed *items;  // a run's are adjacent and in sequence
  size_t count;
  size_t capacity;
  struct range window;        // ends with the latest write
  struct read_error trouble;  // why there are no items

  struct timespec listed_change;
  int listings_due;
};

void feed_update(struct feed *feed);
void feed_release(struct feed *feed);

#endif
