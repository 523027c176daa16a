// What push tells of its work: each change at once, and the rest now and then.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_JOURNAL_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_JOURNAL_H

#include "tools/dunlin/push/queue.h"
#include "tools/dunlin/push/window.h"

// Start from zero.
struct journal {
  uint64_t sent;      // windows
  uint64_t rejected;  // in whole or in part
  uint64_t gaps;      // parts of runs that were pruned first, or damaged

  bool is_behind;
  bool is_failing;    // as far as has been told
  int64_t status_ns;  // when a line last said how things stand
  int64_t remark_ns;
  int64_t failure_ns;
  char failure[16];  // how the last that was told began

  int64_t period_ns;  // since when losses have been counted against the limit
  int losses_told;
  uint64_t untold_rejected;
  uint64_t untold_gaps;
};

void journal_rejected(struct journal *journal, const struct window *window, const char *reason);
void journal_remark(struct journal *journal, const char *remark);

// What `entry` had just before its stretch, or all that it had left.
void journal_missed(struct journal *journal, const struct entry *entry);
void journal_lost(struct journal *journal, const struct entry *entry);

// If a part of its stretch cannot be read.
void journal_any_damage(struct journal *journal, const struct entry *entry);

void journal_failure(struct journal *journal, const struct queue *queue, const char *reason,
                     int64_t wait_ns);
void journal_answered(struct journal *journal);

// `oldest_ns` is where the window that is being sent ends, or 0 when there is none to send.
void journal_tick(struct journal *journal, const struct queue *queue, uint64_t oldest_ns);

// Says what was done, and gives whether nothing was skipped.
bool journal_close(struct journal *journal, const struct queue *queue, bool is_unfinished);

#endif
