// Allocation sites in an RCU hash table, keyed by a name and a stack.
//
// Invariants: a key has at most one site in the table, and a lookup writes nothing but a counter.
// Each counted amount is in one site, which is either in the table or retired exactly once. A site
// stays valid until it is retired. Its key, if counted again, gets a new site.
// Progress: finding a site and claiming memory are wait-free. Linking a new site is lock-free: it
// starts again only when another thread has just changed the same bucket. Only the maintainer
// waits. Callers: any joined thread counts, but no signal handler. One joined thread maintains.
// Create and destroy need no join, and no other call may be running.
#ifndef DUNLIN_LOCKFREE_SITE_TABLE_H
#define DUNLIN_LOCKFREE_SITE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct site_table;
struct site;

struct site_key {
  const char *name;
  size_t name_size;
  const uint64_t *frames;
  size_t frame_count;
};

struct site_totals {
  uint64_t bytes;
  uint64_t objects;
};

// Sites and buckets together stay within `memory` bytes, touched only as they fill. A site may take
// up to a fifth of that. NULL on failure, or when `memory` is under 64 KiB.
struct site_table *site_table_create(size_t memory);
void site_table_destroy(struct site_table *table);

// Each thread that uses any site table, the maintainer too, joins first and leaves before it exits.
// Repeating either does nothing. Not in a signal handler: they take liburcu's registry lock.
void site_table_join(void);
void site_table_leave(void);

// Bracket site_table_count and whatever publishes the site that it returns.
void site_table_enter(void);
void site_table_exit(void);

// Finds or adds the site and adds to its totals. Callers with different `shard` numbers mostly
// write different cache lines. No lock, no malloc. NULL, with nothing counted, when there is no
// room for a new site.
struct site *site_table_count(struct site_table *table, const struct site_key *key, size_t shard,
                              struct site_totals amount);

// Any thread: whether the maintainer should run soon.
bool site_table_is_crowded(const struct site_table *table);

// The rest is for the one maintaining thread.

struct site_key site_key_of(const struct site *site);
struct site_totals site_totals_of(const struct site *site);

// Notes that the maintainer keeps with a site. Zero in a new site.
struct site_notes {
  uint64_t word;
  struct site_totals reported;
};
struct site_notes *site_notes_of(struct site *site);

struct site_reclaimer {
  // Runs once no thread can still reach the evicted sites: consume every published pointer.
  void (*drain)(void *context);
  // Then runs for each evicted site, whose totals are final. Its memory is reused afterwards.
  void (*retire)(void *context, struct site *site);
  void *context;
};

// Resizes the table, and evicts the oldest sites when room is short. May wait for readers. Not
// between site_table_enter and site_table_exit.
void site_table_maintain(struct site_table *table, const struct site_reclaimer *reclaimer);

void site_table_each(struct site_table *table, void (*visit)(void *context, struct site *site),
                     void *context);

// Bytes of `memory` touched so far.
size_t site_table_memory(const struct site_table *table);

#endif
