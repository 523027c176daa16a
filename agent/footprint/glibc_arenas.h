// How much freed memory glibc's malloc keeps resident.
//
// mallinfo holds each arena's lock while it walks all of the arena's free chunks, which stops a
// fragmented process for as long. This takes the same walk without the lock.
// Invariants: it only reads, fault-safely, and counts a chunk only if its links agree. A list that
// changes under it is tried again, and then counted as far as it got, so the sum can be low.
// Progress: it ends by the deadline, and no other thread waits for it.
// Callers: one thread at a time, after safe_read_start.
#ifndef DUNLIN_AGENT_FOOTPRINT_GLIBC_ARENAS_H
#define DUNLIN_AGENT_FOOTPRINT_GLIBC_ARENAS_H

#include <stdbool.h>
#include <stdint.h>

// False when the C library has no arena of a known layout.
bool glibc_arenas_find(void);

// After the above has succeeded. False when the deadline came first, and `bytes` is only a part.
bool glibc_arenas_held(int64_t deadline, uint64_t *bytes);

#endif
