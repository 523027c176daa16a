// Measures the parts of the process's memory. For the background thread. It never enters the JVM.
#ifndef DUNLIN_AGENT_FOOTPRINT_READING_H
#define DUNLIN_AGENT_FOOTPRINT_READING_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/footprint/parts.h"

// Before the rest, in each run. Gives the allocator's name, or NULL.
const char *reading_prepare(void);

// A number that moves with the process's total, at almost no cost. 0 without /proc.
uint64_t reading_glance(void);

// Sets all but FOOTPRINT_DUNLIN. `bytes` comes with the previous reading. False when time ran out,
// and the allocator may hold more.
bool reading_take(uint64_t bytes[FOOTPRINT_PARTS]);

// FOOTPRINT_OLD_COLLECTIONS.
uint64_t reading_old_collections(void);

#endif
