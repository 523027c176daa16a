// When to read the footprint. A glance at the process's total is cheap. A reading of its parts
// costs in proportion to the process's size, so it waits until that cost is a small share of the
// time.
#ifndef DUNLIN_AGENT_FOOTPRINT_PACE_H
#define DUNLIN_AGENT_FOOTPRINT_PACE_H

#include <stdbool.h>
#include <stdint.h>

// Start from zero.
struct pace {
  bool is_close;  // memory is being studied, and a reading each second is worth its cost
  int64_t started, glanced_at, read_at;
  int64_t cost, spent;  // on the last reading, and on all
  uint64_t total;       // at the last reading
};

// If true, the caller must glance.
bool pace_wants_glance(struct pace *pace, int64_t now);
bool pace_wants_reading(const struct pace *pace, int64_t now, uint64_t total);
void pace_note_reading(struct pace *pace, int64_t now, uint64_t total, int64_t cost);

#endif
