#include "lockfree/light_handover.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

atomic_bool light_owners_fence;

static bool membarrier(int command) {
  return syscall(SYS_membarrier, command, 0, 0) == 0;
}

void light_prepare(void) {
  if (!membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) light_owners_fence = true;
}

void light_barrier(void) {
  atomic_thread_fence(memory_order_seq_cst);
  if (light_owners_fence || membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return;
  // A sandbox has closed since light_prepare. No store stays in its core's buffer for this long.
  light_owners_fence = true;
  nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
  atomic_thread_fence(memory_order_seq_cst);
}
