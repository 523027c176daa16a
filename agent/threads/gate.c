#include "agent/threads/gate.h"

#include "agent/threads/registry.h"

static atomic_bool is_open;

// Each side writes its own word and then reads the other's, all sequentially consistent, so at
// least one sees the other. The load also acquires gate_open's store.
bool gate_enter(struct thread *thread) {
  atomic_fetch_add(&thread->inside, 1);
  if (atomic_load(&is_open)) return true;
  gate_leave(thread);
  return false;
}

void gate_leave(struct thread *thread) {
  // Release: pairs with the load in is_outside.
  atomic_fetch_sub_explicit(&thread->inside, 1, memory_order_release);
}

void gate_open(void) {
  atomic_store(&is_open, true);
}

// A thread can be sampled before its record is ready, and only ready records are collected.
static bool is_outside(struct thread *thread) {
  return atomic_load(&thread->inside) == 0 &&
         (!thread_tid(thread) || thread_is(thread, THREAD_READY));
}

bool gate_close(int64_t deadline) {
  atomic_store(&is_open, false);
  atomic_thread_fence(memory_order_seq_cst);
  struct thread *thread;
  for (size_t i = 0; (thread = registry_record(i)); i++) {
    while (!is_outside(thread)) {
      if (clock_now() > deadline) return false;
      nanosleep(&(struct timespec){.tv_nsec = 200 * MICROSECOND}, NULL);
    }
  }
  return true;
}
