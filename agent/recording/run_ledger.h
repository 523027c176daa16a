// Adds up a run's pauses, spans, timed methods and counts by name. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_RUN_LEDGER_H
#define DUNLIN_AGENT_RECORDING_RUN_LEDGER_H

#include "agent/recording/ledger_table.h"

struct context_step {
  uint32_t parent;  // less than the context's own id
  uint32_t frame;
};

// What the samples' ids stand for, in a recorder or in a segment that was read.
struct ledger_ids {
  const void *owner;
  struct context_step (*context)(const void *owner, uint32_t context);
  struct function (*function)(const void *owner, uint32_t frame);
};

enum { RECENT_FRAMES = 256 };

// Initialize the table, set `ids`, and zero the rest.
struct run_ledger {
  struct ledger_table table;
  struct ledger_ids ids;
  uint32_t context;   // of the latest `time` sample
  uint64_t timed_ns;  // of all such samples
  struct recent_frame {
    uint32_t frame;
    struct ledger_row *row;
  } recent[RECENT_FRAMES];
};

void run_ledger_add_sample(struct run_ledger *ledger, const struct sample *sample);
void run_ledger_add_histogram(struct run_ledger *ledger, const struct histogram *histogram);

// Call it before the rows are read, and before the ids change their meaning.
void run_ledger_settle(struct run_ledger *ledger);

static inline bool event_is_in_ledger(enum event_kind event) {
  return event == EVENT_TIME || event == EVENT_GC || event == EVENT_COUNTER || event == EVENT_SPAN;
}

#endif
