// liburcu's `mb` flavour, which needs no membarrier registration: that adds milliseconds to
// start-up.
//
// Progress: a read section is wait-free. Only wait_for_readers waits.
// Callers: registered threads, outside signal handlers.
#ifndef DUNLIN_LOCKFREE_RCU_H
#define DUNLIN_LOCKFREE_RCU_H

#include <stdatomic.h>
#include <urcu/urcu-mb.h>

#include "lockfree/checking.h"

extern const struct rcu_flavor_struct urcu_mb_flavor;

#ifdef LOCKFREE_TSAN
// ThreadSanitizer would take liburcu's volatile accesses for races, so it must not see them.
#define RCU_READ_LOCK urcu_mb_read_lock
#define RCU_READ_UNLOCK urcu_mb_read_unlock
#else
// The library's read side has three `mfence`s, which take longer than a lookup. Its inline form,
// which liburcu keeps short enough for code under any licence, can use the compiler's cheaper full
// fence.
#include <urcu/arch.h>
#undef cmm_smp_mb
#define cmm_smp_mb() atomic_thread_fence(memory_order_seq_cst)
#include <urcu/static/urcu-mb.h>
#define RCU_READ_LOCK _urcu_mb_read_lock
#define RCU_READ_UNLOCK _urcu_mb_read_unlock
#endif

static inline void read_section_begin(void) {
  RCU_READ_LOCK();
}

static inline void read_section_end(void) {
  ANNOTATE_RELEASE((void *)&urcu_mb_flavor);
  RCU_READ_UNLOCK();
}

// Returns once every read section that was open has ended.
static inline void wait_for_readers(void) {
  urcu_mb_synchronize_rcu();
  ANNOTATE_ACQUIRE((void *)&urcu_mb_flavor);  // the release in read_section_end
}

#endif
