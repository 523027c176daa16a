// The JVM's latest stop-the-world GC pauses, numbered from 1 since the agent was loaded.
//
// Invariant: a pause is read whole or not at all, though a later one may take its place.
// Progress: wait-free.
// Callers: begin and end from one thread at a time, in turn; the rest from any thread or handler.
#ifndef DUNLIN_AGENT_JVM_PAUSE_LOG_H
#define DUNLIN_AGENT_JVM_PAUSE_LOG_H

#include <stdbool.h>
#include <stdint.h>

enum { PAUSES_KEPT = 1024 };

struct pause {
  int64_t start, end;
  int64_t total_ns;  // of this and all before it
};

void pause_log_begin(int64_t now);
void pause_log_end(int64_t now);

bool pause_log_is_open(void);

// The number of the latest that has ended, or 0.
uint64_t pause_log_latest(void);

// False when it has not ended, or is no longer kept.
bool pause_log_read(uint64_t number, struct pause *pause);

// How long all pauses took up to the monotonic `time`. Those that are no longer kept count whole.
int64_t pause_log_total_until(int64_t time);

#endif
