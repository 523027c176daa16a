// Whether a count of heap or native allocations is exact, and if not, why.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_EXACTNESS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_EXACTNESS_H

#include "tools/dunlin/query/recording.h"
#include "tools/dunlin/support/memory.h"

// Start from zero.
struct exactness {
  bool was_counting, was_sampling, was_off;  // each for some of the range
  uint64_t missed_bytes;                     // under `[unknown: not counted]`
  uint64_t overflow_bytes;
  bool has_overflow;
  bool has_losses;  // unwritten, damaged or not followed
};

// Whatever stacks are chosen, what has no stack may have been theirs. Rewinds the segment.
void exactness_add(struct exactness *exactness, struct segment *segment, const struct event *event,
                   const struct scope *scope, struct range range);

bool exactness_holds(const struct exactness *exactness);

// Sets `exact`, and `inexact` with the reasons if counting was tried and fell short.
void exactness_add_to_json(const struct exactness *exactness, json_t *object);

// From such an object: `exact`, `not exact: WHY`, or nothing when all was sampled.
void exactness_describe(struct builder *line, const json_t *object);

#endif
