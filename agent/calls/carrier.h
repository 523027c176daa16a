// What exact timing keeps for one thread of the process, which may carry virtual threads.
#ifndef DUNLIN_AGENT_CALLS_CARRIER_H
#define DUNLIN_AGENT_CALLS_CARRIER_H

#include "lockfree/light_handover.h"

// All zero at first.
struct carrier {
  struct light_slot slot;  // holds its struct call_table
  _Atomic(struct shadow_stack *) own_stack;
  _Atomic(int64_t) cpu_clock;  // as far as it has been given out; 0: unknown
  atomic_bool is_carrying;     // kept only while the CPU clock is read
  // The thread's own.
  struct shadow_stack *latest_virtual_stack, *spare_stack;
  struct callback {  // the latest call that began during a constructor's `super(…)`
    uint64_t frame;
    uintptr_t place;
    uint32_t method;
  } known_callback;
  // The collector's.
  struct call_table *removed;
};

#endif
