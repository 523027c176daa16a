// The runs of a folder, each with its place, and which of them has the oldest window to send.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_QUEUE_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_QUEUE_H

#include "tools/dunlin/push/ledger.h"

struct entry {
  uint64_t run_id;
  struct trail trail;
  struct progress progress;
  size_t slot;         // in the ledger, or 0
  uint64_t begins_ns;  // when its first segment does, for as long as the place has no time

  bool is_unwanted;     // by this push; another's selectors may differ
  bool is_blocked;      // and that has been told
  bool is_lost;         // likewise
  int64_t absent_ns;    // since when it has had no file, on the monotonic clock; or 0
  int64_t read_ns;      // when its trail last had to wait
  uint64_t seen_bytes;  // the size of its last file at the last look
  struct place goal;    // while the queue drains, how far it must get
};

// Set the first five, and zero the rest.
struct queue {
  struct roster roster;
  struct ledger *ledger;
  uint64_t window_ns;
  bool keeps_levels;
  bool takes_every_run;

  bool is_draining;
  struct entry **entries;  // by run id
  size_t count;
  struct entry **line;  // those that may have a window, the oldest last
  size_t line_count;
};

// Where a run's unsent part begins.
static inline uint64_t entry_time(const struct entry *entry) {
  return entry->trail.place.time_ns != 0 ? entry->trail.place.time_ns : entry->begins_ns;
}

// Takes in a ledger's runs. One that replaces a lost ledger gets the queue's own too.
enum status queue_adopt_ledger(struct queue *queue);

// Takes in the roster's new runs, forgets those that are long gone, and forms the line anew. `busy`
// may be NULL, and is left alone.
enum status queue_survey(struct queue *queue, const struct entry *busy);

// After a survey: the line has all that has been written by now, and gets nothing later.
void queue_drain(struct queue *queue);

// NULL when the line is empty.
struct entry *queue_take(struct queue *queue);

// For an entry that was taken and may have more.
void queue_put_back(struct queue *queue, struct entry *entry);

// Outlasts the process at once, and a power cut from the next survey on.
enum status queue_save(struct queue *queue, struct entry *entry);

struct backlog {
  size_t runs;
  uint64_t bytes;
  uint64_t oldest_ns;  // UINT64_MAX when there is nothing
};

// What is in the folder and has not been sent.
struct backlog queue_backlog(const struct queue *queue);

void queue_release(struct queue *queue);

#endif
