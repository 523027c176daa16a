#include "agent/alloc/missed.h"

#include <sys/param.h>

#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_thread.h"
#include "agent/threads/java_threads.h"
#include "agent/threads/registry.h"

static const int64_t UNKNOWN = -1, TAKEN = -2;

// One reading may be wrong (see heap.h), so only what two in a row bear out is believed. A counter
// that has fallen belongs to a thread that attached again.
uint64_t missed_before(struct thread *thread, JNIEnv *jni, uint64_t size) {
  struct thread_missed *own = &thread->alloc.missed;
  int64_t allocated = heap_allocated_here(jni);
  if (allocated < 0) return 0;
  if (atomic_load_explicit(&own->origin, memory_order_relaxed) != TAKEN) {
    own->known = atomic_exchange_explicit(&own->origin, TAKEN, memory_order_relaxed);
    if (own->known == UNKNOWN) own->known = allocated - (int64_t)size;
    own->last_gap = allocated - own->known - (int64_t)size;
  }
  own->known += (int64_t)size;
  int64_t gap = allocated - own->known;
  int64_t sure = gap > 0 ? MAX(0, MIN(gap, own->last_gap)) : MIN(0, MAX(gap, own->last_gap));
  own->known += sure;
  own->last_gap = gap - sure;
  return (uint64_t)MAX(sure, 0);
}

static int64_t read_counter(JNIEnv *jni, struct thread *thread) {
  uintptr_t address = java_threads_address(jni, thread);
  int64_t allocated = heap_allocated_by(address);
  // This call waits for any collection that the first reading fell into.
  bool is_sure = java_threads_address(jni, thread) == address;
  return is_sure ? MIN(allocated, heap_allocated_by(address)) : -1;
}

void missed_start(JNIEnv *jni) {
  struct thread *self = registry_self();
  struct thread *thread;
  for (size_t i = 0; (thread = registry_record(i)); i++) {
    int64_t allocated = thread == self ? heap_allocated_here(jni) : read_counter(jni, thread);
    atomic_store_explicit(&thread->alloc.missed.origin,
                          thread_tid(thread) ? MAX(allocated, UNKNOWN) : 0, memory_order_relaxed);
  }
}

uint64_t missed_by_silent_thread(JNIEnv *jni, struct thread *thread) {
  _Atomic(int64_t) *origin = &thread->alloc.missed.origin;
  int64_t before = atomic_load_explicit(origin, memory_order_relaxed);
  if (before < 0) return 0;
  int64_t allocated = read_counter(jni, thread);
  bool has_grown = allocated > before &&
                   atomic_compare_exchange_strong_explicit(
                       origin, &before, allocated, memory_order_relaxed, memory_order_relaxed);
  return has_grown ? (uint64_t)(allocated - before) : 0;
}
