// One run in the queue: its place, and whether it is time to read on.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_ENTRY_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_ENTRY_H

#include "tools/dunlin/push/ledger.h"

struct entry {
  uint64_t run_id;
  struct trail trail;
  struct progress progress;
  size_t slot;         // in the ledger, or 0
  uint64_t begins_ns;  // when its first segment does, for as long as the place has no time
  struct place goal;   // while the queue drains, how far it must get

  bool is_unwanted;        // by this push; another's selectors may differ
  bool is_blocked;         // and that has been told
  bool is_lost;            // likewise
  uint32_t reread;         // the last segment that was looked for a second time
  uint32_t server_errors;  // in a row
  uint64_t seen_bytes;     // the size of its last file at the last look

  // On the monotonic clock, or 0.
  int64_t absent_ns;  // since when it has had no file
  int64_t read_ns;    // when its trail last had to wait
  int64_t aside_ns;   // when it made way for the others
};

// Where its unsent part begins.
static inline uint64_t entry_time(const struct entry *entry) {
  if (trail_has_stretch(&entry->trail)) return trail_range(&entry->trail).from_ns;
  return entry->trail.place.time_ns != 0 ? entry->trail.place.time_ns : entry->begins_ns;
}

// A trail may have ended while its last window is still to be sent.
static inline bool entry_is_done(const struct entry *entry) {
  return entry->trail.has_ended && !trail_has_stretch(&entry->trail);
}

// For a run that the ledger does not know.
void entry_start(struct entry *entry, const struct run_files *run, const struct ledger *ledger);

// `run` may be NULL, here and below.
void entry_resume(struct entry *entry, const struct bookmark *bookmark,
                  const struct run_files *run);

enum status entry_write(struct entry *entry, struct ledger *ledger);

// Asked about once a second. A `window_ns` of 0 wants all that there is.
bool entry_is_due(struct entry *entry, const struct run_files *run, uint64_t window_ns);

// Makes all that has been written by now its goal.
void entry_aim(struct entry *entry, const struct run_files *run);
bool entry_is_past_goal(const struct entry *entry);

uint64_t entry_unsent_bytes(const struct entry *entry, const struct run_files *run);

void entry_free(struct entry *entry);

#endif
