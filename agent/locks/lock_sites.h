// The places where threads wait: a lock's class and a raw stack, stored once however many wait
// there. Sites are told apart by a 64-bit hash.
//
// Invariant: a site neither changes nor goes while it is held.
// Progress: wait-free. Two threads that add the same site at once may get one each.
// Callers: open and release with no other call running; hold, recall, remember and drop from any
// number of threads; the rest from the one collector.
#ifndef DUNLIN_AGENT_LOCKS_LOCK_SITES_H
#define DUNLIN_AGENT_LOCKS_LOCK_SITES_H

#include <stdint.h>

#include "agent/base/text.h"
#include "lockfree/quota.h"

struct lock_site {
  _Atomic(uint64_t) hash;
  _Atomic(uint32_t) holds;
  uint32_t first_block, name_size, word_count;
  uint32_t context, generation;  // the collector's; 0 in a new site
};

// Grows to `memory` at most. Release it whatever the result; the caller settles the quota.
bool lock_sites_open(struct quota *quota, size_t memory);
void lock_sites_release(void);

// Finds or adds a site, and holds it. NULL when there is no room.
struct lock_site *lock_sites_hold(struct text lock, const uint64_t *words, size_t word_count);
void lock_sites_drop(struct lock_site *site);

// A glimpse is a hash of less than the whole stack. Recalling holds the site that was remembered
// for it last, or gives NULL.
void lock_sites_remember(uint64_t glimpse, const struct lock_site *site);
struct lock_site *lock_sites_recall(uint64_t glimpse);

// The collector may use a site until its own next sweep, held or not.
void lock_sites_read(const struct lock_site *site, char *name, uint64_t *words);

// Removes those that nobody holds.
void lock_sites_sweep(void);
bool lock_sites_are_crowded(void);

#endif
