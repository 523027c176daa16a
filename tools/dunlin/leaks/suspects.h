// The sites that keep growing.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_SUSPECTS_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_SUSPECTS_H

#include "tools/dunlin/leaks/sites.h"
#include "tools/dunlin/leaks/trend.h"

struct suspect {
  const struct sites *sites;
  const struct site *site;  // for an origin, what its stacks that are not suspects hold
  struct trend trend;
  double live, error;  // the error is two standard deviations of the growth
  uint32_t stacks;
  const struct site *example;  // the largest of those
  uint32_t generations;
};

// Start from zero, and free `items`.
struct suspects {
  struct suspect *items;
  size_t count, capacity;
  size_t levelled;  // how many other stacks have grown, but do not go on
  double levelled_bytes;
};

// Once, after the last change. Takes the suspect stacks out of their origins.
void suspects_add(struct suspects *suspects, struct sites *sites);

// Moves those heap sites to `into` of whose objects most die. What remains of them may only have
// been promoted before its death, which shows when the old generation is collected.
void suspects_move_mortal(struct suspects *suspects, struct suspects *into);

double suspects_growth(const struct suspects *suspects);

// Largest growth first.
void suspects_rank(struct suspects *suspects);

#endif
