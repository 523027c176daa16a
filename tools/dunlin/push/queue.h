// The runs of a folder, each with its place, and which of them has the oldest window to send.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_QUEUE_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_QUEUE_H

#include "tools/dunlin/push/entry.h"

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
  size_t unreadable_runs;
  uint64_t bytes;
  uint64_t oldest_ns;  // UINT64_MAX when there is nothing
};

// What is in the folder and has not been sent.
struct backlog queue_backlog(const struct queue *queue);

void queue_release(struct queue *queue);

#endif
