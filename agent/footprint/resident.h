// Which memory is resident. Unlike /proc/self/smaps, which holds the address space's lock for a
// whole mapping, nothing here holds it for more than a few microseconds.
#ifndef DUNLIN_AGENT_FOOTPRINT_RESIDENT_H
#define DUNLIN_AGENT_FOOTPRINT_RESIDENT_H

#include <stdbool.h>
#include <stdint.h>

// The kernel's running totals, in bytes. A page counts once for each place where it is mapped.
struct resident_totals {
  uint64_t anonymous, files, shared, huge, swapped;
};

// False without /proc.
bool resident_totals(struct resident_totals *totals);

// The bytes of a range that lie on resident pages. It may miss those near an unmapped hole.
uint64_t resident_in(uintptr_t low, uintptr_t high);

#endif
