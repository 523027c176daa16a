// Call sites, each found by its stack's hash and compared in full.
//
// Invariants: a site that is held is not retired, so its number stays its own. Its stack does not
// change while anyone compares it. Two threads that bring one new stack may each add a site.
// Progress: wait-free.
// Callers: any threads and handlers find, hold and release. One thread, the keeper, does the rest.
#ifndef DUNLIN_AGENT_NATIVEMEM_CALL_SITES_H
#define DUNLIN_AGENT_NATIVEMEM_CALL_SITES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// All zero when added.
struct call_site {
  _Atomic(uint64_t) bytes, calls;  // since the keeper last took them
  _Atomic(int64_t) live_bytes, live_blocks, peak_bytes;
  // The keeper's.
  uint64_t absent_bytes;
  double absent_share;  // of the live bytes, which is not resident
  uint32_t level;
  uint16_t idle_spells;
  bool is_named;
};

enum { CALL_SITE_MEMORY = 100 };

struct call_sites;

// Takes CALL_SITE_MEMORY for each of at least 64 sites, and `stack_memory`. NULL on failure.
struct call_sites *call_sites_create(size_t capacity, size_t stack_memory);
void call_sites_destroy(struct call_sites *sites);

// Finds or adds the site of a stack that is not empty, and holds it. NULL when there is no room.
struct call_site *call_sites_find(struct call_sites *sites, const uint64_t *words, size_t size,
                                  bool *was_added);

// A site with no stack, which is always held. It is for what finds no room.
struct call_site *call_sites_overflow(struct call_sites *sites);

// For a site that is held already.
void call_site_hold(struct call_site *site);
void call_site_release(struct call_site *site);

uint32_t call_sites_number(const struct call_sites *sites, const struct call_site *site);
struct call_site *call_sites_at(struct call_sites *sites, uint32_t number);

// How much of the stacks' memory is in use.
double call_sites_stack_share(const struct call_sites *sites);

// Whether over half of that, or of the sites, is.
bool call_sites_are_crowded(const struct call_sites *sites);

size_t call_sites_count(const struct call_sites *sites);
size_t call_sites_capacity(const struct call_sites *sites);
size_t call_sites_memory(const struct call_sites *sites);

// The rest is for the keeper.

// The one after `site`, the first for NULL, and NULL after the last.
struct call_site *call_sites_next(struct call_sites *sites, const struct call_site *site);

// Copies the stack and gives its size, which is 0 once it is dropped.
size_t call_site_read_stack(const struct call_site *site, uint64_t *words);

// Frees the stack, unless it is being compared. The site lives on, but is no longer found.
void call_sites_drop_stack(struct call_sites *sites, struct call_site *site);

// False when it is held. Otherwise nobody else can reach it, and call_sites_remove must follow.
bool call_site_retire(struct call_site *site);
void call_sites_remove(struct call_sites *sites, struct call_site *site);

#endif
