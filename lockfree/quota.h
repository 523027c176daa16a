// An amount of memory that several growing structures share. What is taken is never given back.
//
// Invariant: the takes that succeed add up to no more than the limit.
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
};

static inline size_t quota_taken(const struct quota *quota) {
  size_t taken = atomic_load_explicit(&quota->taken, memory_order_relaxed);
  return taken < quota->limit ? taken : quota->limit;
}

static inline size_t quota_left(const struct quota *quota) {
  return quota->limit - quota_taken(quota);
}

static inline bool quota_take(struct quota *quota, size_t size) {
  if (size > quota_left(quota)) return false;
  if (atomic_fetch_add_explicit(&quota->taken, size, memory_order_relaxed) + size <= quota->limit) {
    return true;
  }
  atomic_fetch_sub_explicit(&quota->taken, size, memory_order_relaxed);
  return false;
}

#endif
