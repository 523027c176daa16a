// The GC pauses of a range, one by one, each with what was allocated since the one before. Memory
// follows the size of a segment, and not the number of pauses.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_PAUSE_LIST_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_PAUSE_LIST_H

#include "tools/dunlin/query/exactness.h"
#include "tools/dunlin/query/pause_summary.h"
#include "tools/dunlin/query/query.h"

enum { TOP_SITES = 5 };

struct pause_site {
  struct text allocated_class, creator;  // the second may be empty
  uint64_t bytes, objects;
};

// Its text holds for the visit.
struct pause_row {
  struct gc_pause pause;  // with a count of 0 for the time after a run's last pause
  bool is_partial;        // the recording does not reach back to the pause before
  uint64_t bytes, objects;
  struct pause_site sites[TOP_SITES];  // by falling bytes
  size_t site_count;
};

typedef void pause_visitor(void *state, const struct pause_row *row);

// For each entry, whether the list needs it: the range's segments, and those back to the pause
// before it. Adds that earlier time to `exactness`. Release it with free.
bool *pause_list_plan(const struct recording *recording, struct exactness *exactness);

// Run by run, in the order of their numbers. The query chooses and names the allocations.
enum status pause_list_visit(struct recording *recording, const bool *plan,
                             const struct query *query, pause_visitor *visit, void *state);

#endif
