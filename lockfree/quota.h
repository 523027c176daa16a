// An amount of memory that several growing structures share, and that may itself be part of a
// larger one.
//
// Invariant: the takes that succeed, less what was given back, add up to no more than the limit.
// Progress: wait-free. Near the limit a take may fail because of another that is failing too.
// Callers: any number of threads and handlers.
#ifndef DUNLIN_LOCKFREE_QUOTA_H
#define DUNLIN_LOCKFREE_QUOTA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct quota {
  size_t limit;
  atomic_size_t taken;
  struct quota *whole;  // or NULL; it is part of no other
};

static inline size_t quota_taken(const struct quota *quota) {
  size_t taken = atomic_load_explicit(&quota->taken, memory_order_relaxed);
  return taken < quota->limit ? taken : quota->limit;
}

static inline size_t quota_left(const struct quota *quota) {
  size_t own = quota->limit - quota_taken(quota);
  size_t in_whole = quota->whole ? quota->whole->limit - quota_taken(quota->whole) : own;
  return own < in_whole ? own : in_whole;
}

static inline bool quota_take_own(struct quota *quota, size_t size) {
  if (atomic_fetch_add_explicit(&quota->taken, size, memory_order_relaxed) + size <= quota->limit) {
    return true;
  }
  atomic_fetch_sub_explicit(&quota->taken, size, memory_order_relaxed);
  return false;
}

static inline bool quota_take(struct quota *quota, size_t size) {
  if (size > quota_left(quota) || !quota_take_own(quota, size)) return false;
  if (!quota->whole || quota_take_own(quota->whole, size)) return true;
  atomic_fetch_sub_explicit(&quota->taken, size, memory_order_relaxed);
  return false;
}

static inline void quota_give(struct quota *quota, size_t size) {
  atomic_fetch_sub_explicit(&quota->taken, size, memory_order_relaxed);
  if (quota->whole) atomic_fetch_sub_explicit(&quota->whole->taken, size, memory_order_relaxed);
}

#endif
