// What held the whole process up over a range: in all, in each group, and in the worst seconds.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_STALLS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_STALLS_H

#include "tools/dunlin/query/groups.h"
#include "tools/dunlin/query/recording.h"
#include "tools/dunlin/support/memory.h"

enum { STALL_KINDS = 3, WORST_SECONDS = 5 };

extern const struct stall_kind {
  const char *heading;
  enum stall_value ns;
} stall_kinds[STALL_KINDS];

struct stall_sums {
  uint64_t stalls[ROW_VALUES];
  uint64_t pauses[ROW_VALUES];  // of the gc event
};

struct stalled_second {
  uint64_t run_id;
  uint64_t time_ns;  // its end; 0 for an unused place
  uint64_t values[ROW_VALUES];
};

// Start from zero.
struct stalls {
  bool is_recorded;
  struct builder run_queue_note;  // why there is no such delay
  struct stall_sums total;
  struct stalled_second worst[STALL_KINDS][WORST_SECONDS];  // in falling order
  struct stall_sums *groups;
  size_t group_count, group_capacity;
  struct id_map places;
};

// Threads have no stalls of their own, so only minutes and JVMs get sums. Rewinds the segment.
void stalls_add_segment(struct stalls *stalls, struct segment *segment,
                        const struct recording *recording, struct groups groups);

// `group` is a symbol, or 0 for the total.
struct stall_sums stalls_of(const struct stalls *stalls, uint32_t group);

// The worst seconds of all kinds, each once, in the order of time. Gives their number.
size_t stalls_list_worst(const struct stalls *stalls,
                         struct stalled_second seconds[STALL_KINDS * WORST_SECONDS]);

void stalls_release(struct stalls *stalls);

#endif
