// Lets any thread or signal handler end one thread's sleep early. Ringing never waits.
// In shared memory, a bell also works between processes.
#ifndef DUNLIN_AGENT_OS_DOORBELL_H
#define DUNLIN_AGENT_OS_DOORBELL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Zero to begin with.
struct doorbell {
  _Atomic(uint32_t) rung;
};

// What the caller wrote before is visible to the thread that it wakes. May change errno.
void doorbell_ring(struct doorbell *bell);

// One thread. True when the bell rang, now or since the last wait; false at the monotonic deadline.
bool doorbell_wait(struct doorbell *bell, int64_t deadline);

#endif
