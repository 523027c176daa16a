// The two sides of a comparison: their profiles, and what each one's amounts are divided by.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_SIDES_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_SIDES_H

#include "tools/dunlin/query/profile.h"

enum { SIDE_A, SIDE_B, SIDES };

enum per { PER_TIME, PER_REQUEST, PER_SHARE, PER_RUN, PER_DEFAULT };

extern const char *const per_names[];    // for --per
extern const char *const per_phrases[];  // `per second`

struct side {
  const char *operand;
  struct scope scope;  // these two borrow their patterns
  struct query query;
  struct recording recording;
  struct profile profile;  // of whole stacks
  uint64_t requests;       // with PER_REQUEST
  double exposure;         // above 0
  double slack;            // the part of each rate that may be due to where its range was cut
};

// Start from zero, and set the selectors, `per` and the operands. It must stay where it is.
struct sides {
  struct scope scope;
  struct query query;  // gets the event and the value
  enum per per;
  struct side each[SIDES];
  json_t *notes;  // sentences about what makes the sides less comparable
};

// Says why if it fails. Release them whatever the result.
enum status sides_load(struct sides *sides);

static inline bool sides_are_spans(const struct sides *sides) {
  return sides->query.event == &events[EVENT_SPAN];
}

static inline uint64_t side_total(const struct side *side) {
  return side->profile.totals[side->query.value];
}

static inline const struct value_type *sides_value_type(const struct sides *sides) {
  return query_value_type(&sides->each[SIDE_A].query, sides->query.value);
}

static inline const char *side_letter(int side) {
  return side == SIDE_A ? "A" : "B";
}

void sides_release(struct sides *sides);

#endif
