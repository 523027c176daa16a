// The state file: how far each run has been sent to one destination.
//
// It is a head and a slot for each run, of 64 bytes each and with a checksum. A slot is written in
// place by one call and within one sector, so it is old or new and never half of each, and a change
// costs the same however many runs there are. A new slot is stored before the head counts it.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_LEDGER_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_LEDGER_H

#include "tools/dunlin/follow/trail.h"
#include "tools/dunlin/support/messages.h"

// How much of the window at a place is behind us. Zero when none has been begun.
struct progress {
  uint64_t length_ns;
  uint32_t fingerprint;  // of its content, to which the rest applies
  uint32_t stacks;
  uint32_t requests;
};

struct bookmark {
  uint64_t run_id;
  struct place place;    // its sequence is 0 in a free slot
  uint64_t ended_bytes;  // the trail's, or 0 unless it has ended
  struct progress progress;
};

// Start from zero. Slots count from 1.
struct ledger {
  char *path;
  int fd;
  bool is_new;
  bool needs_sync;
  uint64_t from_ns;  // windows that end by then are not sent
  struct bookmark *slots;
  size_t count;
  size_t capacity;
  size_t counted;     // by the head
  size_t first_free;  // no slot below it is
};

// Takes `fd`, locks it, and reads it. An empty file gets a head with `from_ns`. Release the ledger
// whatever the result.
enum status ledger_load(struct ledger *ledger, int fd, const char *path, uint64_t from_ns);

// `*slot` is 0 for a run that has none yet.
enum status ledger_write(struct ledger *ledger, size_t *slot, const struct bookmark *bookmark);

// Makes what was written outlast the process.
enum status ledger_commit(struct ledger *ledger);

// And a power cut, which takes as long as the disk likes.
enum status ledger_sync(struct ledger *ledger);

enum status ledger_erase(struct ledger *ledger, size_t slot);

// Whether its path no longer leads to it.
bool ledger_is_lost(const struct ledger *ledger);

void ledger_release(struct ledger *ledger);

#endif
