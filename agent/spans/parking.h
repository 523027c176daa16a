// Where a virtual thread's spans wait while it has no carrier.
//
// Invariant: an entry is written by whoever changed its key from empty, and belongs to whoever
// changes it back. A key holds bits of the time, so it does not come back for a later stay.
// Progress: wait-free.
// Callers: init and release with no other call running; the rest from any number of threads.
#ifndef DUNLIN_AGENT_SPANS_PARKING_H
#define DUNLIN_AGENT_SPANS_PARKING_H

#include <stdint.h>

#include "lockfree/quota.h"

struct parked {
  uint64_t span;
  uint64_t outer;  // for when another thread ends `span` meanwhile
  int64_t since;
};

struct parking {
  size_t capacity;
  _Atomic(uint64_t) *keys;
  struct parking_entry *entries;
  struct quota *quota;
  atomic_bool is_paid_for;  // at its first use
};

bool parking_init(struct parking *parking, size_t capacity, struct quota *quota);
void parking_release(struct parking *parking);

// False when there is no room.
bool parking_put(struct parking *parking, uint64_t virtual_thread, struct parked parked);

// All zero when the thread left nothing.
struct parked parking_take(struct parking *parking, uint64_t virtual_thread);

// Drops the entries with no open span, since their threads may never come back.
void parking_tidy(struct parking *parking, bool (*is_open)(uint64_t span));

#endif
