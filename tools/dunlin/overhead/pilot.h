// Finds the length of window that will give the narrowest interval. A machine's drift cancels best
// in short windows, but work that comes in bursts evens out only in long ones. Pure functions.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_PILOT_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_PILOT_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_PILOT_STEPS = 512 };

// Running totals of short steps that follow each other. Start from zero.
struct pilot {
  double ns[MOST_PILOT_STEPS + 1];
  double calls[MOST_PILOT_STEPS + 1];
  size_t count;
};

// Ignores steps beyond the limit.
void pilot_add(struct pilot *pilot, uint64_t ns, uint64_t calls);

// How many steps a window should have: a power of two.
size_t pilot_best_steps(const struct pilot *pilot);

#endif
