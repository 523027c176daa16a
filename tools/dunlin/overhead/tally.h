// What the pairs of windows add up to, and what a reader must know of it.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_TALLY_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_TALLY_H

#include "tools/dunlin/overhead/findings.h"
#include "tools/dunlin/overhead/tail.h"
#include "tools/dunlin/overhead/trial.h"

// Each is nanoseconds for calls.
enum measure { BY_CLOCK, BY_CALLS, BY_CPU, MEASURES };

// Start from zero.
struct tally {
  struct pair *pairs[MEASURES];
  size_t capacities[MEASURES];
  size_t count;
  uint64_t calls;
  struct tail tail;
};

void tally_add(struct tally *tally, const struct window windows[SIDES]);
struct estimate tally_slowdown(const struct tally *tally);
void tally_report(const struct tally *tally, const struct options *options, json_t *findings);
void tally_release(struct tally *tally);

#endif
