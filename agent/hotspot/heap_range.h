// Where the Java heap lies.
#ifndef DUNLIN_AGENT_HOTSPOT_HEAP_RANGE_H
#define DUNLIN_AGENT_HOTSPOT_HEAP_RANGE_H

#include <stdbool.h>
#include <stdint.h>

struct heap_range {
  uintptr_t low, high;
};

// After hotspot_prepare, and before any other thread calls heap_range. Later calls do nothing.
void heap_range_prepare(void);

// All that the heap has reserved, committed or not. Under ZGC, the terabytes that its views lie in.
// Empty until the JVM has made the reservation. Any thread, hook or handler: it reads a few words.
struct heap_range heap_range(void);

static inline bool heap_range_holds(struct heap_range range, uintptr_t address) {
  return address >= range.low && address < range.high;
}

#endif
