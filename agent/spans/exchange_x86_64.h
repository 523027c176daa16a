// A compare-and-exchange that no signal or preemption can split, but that other cores can. It saves
// the 15 ns of a locked one.
#ifndef DUNLIN_AGENT_SPANS_EXCHANGE_X86_64_H
#define DUNLIN_AGENT_SPANS_EXCHANGE_X86_64_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "lockfree/checking.h"

// A change that another core makes at the same moment may be overwritten. By this long after making
// it, that core sees whether it was: no store waits longer in its buffer, or outlasts an interrupt.
// No manual promises that. slot.h says what follows when it fails.
enum { EXCHANGE_SETTLES_NS = 2000 };

static inline bool exchange_on_this_core(_Atomic(uint64_t) *word, uint64_t from, uint64_t to) {
#ifdef LOCKFREE_TSAN
  return atomic_compare_exchange_strong(word, &from, to);
#else
  // One that fails writes too, and must not undo anything.
  if (atomic_load_explicit(word, memory_order_relaxed) != from) return false;
  bool was_equal;
  __asm__ volatile("cmpxchgq %3, %1"
                   : "=@ccz"(was_equal), "+m"(*(uint64_t *)word), "+a"(from)
                   : "r"(to)
                   : "memory");
  return was_equal;
#endif
}

#endif
