// Gathers a thread's equal samples into one row, and keeps its stack for as long as that lasts.
// Open and close from the background thread; the rest as for journal_add.
#ifndef DUNLIN_AGENT_WALL_ROW_H
#define DUNLIN_AGENT_WALL_ROW_H

#include "agent/source/source.h"
#include "agent/wall/sighting.h"

// Set `thread`, and zero the rest.
struct row {
  struct thread *thread;
  int64_t ns;           // for the caller to add to
  int64_t time;         // of its last tick; the caller's too
  int64_t overflow_ns;  // of earlier rows, which the journal had no room for
  uint64_t span;
  uint64_t stack_hash;
  uint32_t stack, stack_size;  // a chain of blocks, and its words; no chain when there was no room
  uint8_t state;
  bool is_repeat;
};

// Close it whatever the result.
bool rows_open(struct quota *memory, uint32_t depth);
void rows_close(void);

// Hands the row over and begins another, unless the sighting is more of the same. True if it did.
bool row_switch(struct row *row, const struct sighting *sighting);

// Hands over its time so far, if there is room.
void row_flush(struct row *row);

// False when there is no room yet.
bool row_end(struct row *row);

#endif
