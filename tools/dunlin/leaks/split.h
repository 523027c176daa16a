// Splits the process's memory into parts, at each of the agent's readings.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_SPLIT_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_SPLIT_H

#include "agent/footprint/parts.h"
#include "tools/dunlin/leaks/owner.h"
#include "tools/dunlin/query/moment.h"

enum row {
  ROW_PROCESS,
  ROW_HEAP,
  ROW_JVM,  // the sum of the next six
  ROW_METASPACE,
  ROW_CODE,
  ROW_STACKS,
  ROW_COMPILER,
  ROW_GC,
  ROW_JVM_OTHER,
  ROW_NATIVE,
  ROW_ALLOCATOR,
  ROW_FILES,
  ROW_SWAP,
  ROW_DUNLIN,
  ROW_UNEXPLAINED,
  ROW_CGROUP,
  ROWS
};

static inline bool row_is_within_jvm(enum row row) {
  return row > ROW_JVM && row <= ROW_JVM_OTHER;
}

// For JSON, and for people.
const char *row_key(enum row row);
const char *row_title(enum row row);

// The row that a native site's memory is in.
enum row row_of_owner(enum owner owner);

enum { POINTS = 16 };

// Set the first two, and zero the rest.
struct split {
  struct range range;
  bool has_native;  // nativemem is on at the end

  // The levels as they are now, kept by the caller.
  int64_t parts[FOOTPRINT_PARTS];
  int64_t native[OWNERS];  // resident
  int64_t native_blocks;   // from malloc
  uint64_t old_collections;
  bool is_glibc, allocator_is_low;

  uint64_t readings;
  int64_t first[ROWS];
  int64_t points[POINTS][ROWS];  // as each step of the range ended
  int64_t early_peak[ROWS];      // in the first half
  int64_t metaspace_before_native;
  uint64_t early_old_collections;
};

void split_take_reading(struct split *split, uint64_t time_ns);

static inline int64_t split_end(const struct split *split, enum row row) {
  return split->points[POINTS - 1][row];
}

// In the second half of the range.
static inline int64_t split_late_growth(const struct split *split, enum row row) {
  return split_end(split, row) - split->points[POINTS / 2 - 1][row];
}

// In the second half. False when the JVM does not say.
static inline bool split_lacks_old_collection(const struct split *split) {
  return split->old_collections > 0 && split->old_collections == split->early_old_collections;
}

// Whether a JVM may load classes and compile for all of the range.
bool split_is_brief(const struct split *split);

// Whether the second half has taken it clearly beyond all that it was in the first.
bool split_is_growing(const struct split *split, enum row row);

#endif
