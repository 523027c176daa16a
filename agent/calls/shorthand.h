// Short words for the code that runs in each probe.
#ifndef DUNLIN_AGENT_CALLS_SHORTHAND_H
#define DUNLIN_AGENT_CALLS_SHORTHAND_H

#include <stdatomic.h>

#define PEEK(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define POKE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define HOT static inline __attribute__((always_inline))
#define RARE static __attribute__((noinline))

#endif
