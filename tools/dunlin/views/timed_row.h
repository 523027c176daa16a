// What follows from a row of the time event.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_TIMED_ROW_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_TIMED_ROW_H

#include "tools/dunlin/query/profile.h"

enum row_mark {
  ROW_TOO_SHORT = 1,
  ROW_RUNNING = 2,        // it has time, but no call is known to have ended
  ROW_MOSTLY_PROBES = 4,  // long enough, but more was removed for its callees' probes than is left
};

// An estimate has only `method`.
struct timed_row {
  uint32_t method;  // the symbol that the row is named after
  uint64_t calls;
  bool has_mean;
  uint64_t mean_ns;
  unsigned marks;
  const struct latency *latency;  // of all the method's calls in the group, or NULL
};

struct timed_row timed_row_describe(const struct profile *profile, uint32_t group, uint32_t row);

#endif
