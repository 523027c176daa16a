// Carries rows from the sampler to the background thread, in one frame table. So a stack that many
// threads share is stored and named once.
//
// Invariant: a thread's last row is the last use that the sampler makes of its record.
// Progress: adding is wait-free.
// Callers: add from the sampler, or from the background thread once that has ended. The rest is for
// the background thread.
#ifndef DUNLIN_AGENT_WALL_JOURNAL_H
#define DUNLIN_AGENT_WALL_JOURNAL_H

#include "agent/source/source.h"

struct journal_row {
  struct thread *thread;
  const uint64_t *words;
  size_t size;
  int64_t time;
  uint32_t microseconds;
  uint64_t span;
  uint8_t state;
  bool is_repeat;  // the thread's previous row was the same
  bool is_last;
};

bool journal_open(size_t memory, struct doorbell *background);
void journal_close(void);

// False when it is full.
bool journal_add(const struct journal_row *row);

// Records the rows, and releases the threads that have had their last.
void journal_record(void);

#endif
