#include "agent/os/doorbell.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/os/clock.h"

void doorbell_ring(struct doorbell *bell) {
  // Release: pairs with the acquire in doorbell_wait.
  atomic_exchange_explicit(&bell->rung, 1, memory_order_release);
  // Even if it had rung already: that may have been another process, killed before this line.
  syscall(SYS_futex, &bell->rung, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

bool doorbell_wait(struct doorbell *bell, int64_t deadline) {
  struct timespec until = clock_timespec(deadline);
  // Acquire: pairs with the release in doorbell_ring.
  while (!atomic_exchange_explicit(&bell->rung, 0, memory_order_acquire)) {
    if (clock_now() >= deadline) return false;
    syscall(SYS_futex, &bell->rung, FUTEX_WAIT_BITSET, 0, &until, NULL, FUTEX_BITSET_MATCH_ANY);
  }
  return true;
}
