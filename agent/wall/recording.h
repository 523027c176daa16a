// Turns wall time into the recording's samples. For the background thread.
#ifndef DUNLIN_AGENT_WALL_RECORDING_H
#define DUNLIN_AGENT_WALL_RECORDING_H

#include "agent/threads/registry.h"

// Whole intervals are counted for each thread's record, by its index, and once for virtual threads.
enum { ACCOUNT_OF_VIRTUAL_THREADS = MOST_THREADS, ACCOUNTS };

struct wall_sample {
  uint32_t account;
  uint32_t thread;  // the aggregator's
  uint32_t stack;   // from recording_name_stack
  uint8_t state;    // or WALL_BY_NAMES
  int64_t time, ns;
  uint64_t span;
};

void recording_set_interval(int64_t interval_ns);

// A context, with the state that its names suggest.
uint32_t recording_name_stack(const uint64_t *words, size_t size, bool is_unmounted);

void recording_add(const struct wall_sample *sample);

// For a thread that no tick saw.
void recording_add_unseen(struct thread *thread, int64_t start, int64_t end);

#endif
