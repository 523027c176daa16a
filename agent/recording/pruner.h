// Keeps a folder within its size and age by deleting the oldest segments, of any run. A segment
// that is being written is never deleted. One thread at a time; not for a signal handler.
#ifndef DUNLIN_AGENT_RECORDING_PRUNER_H
#define DUNLIN_AGENT_RECORDING_PRUNER_H

#include <stdint.h>

#include "agent/base/allowance.h"

// Set the first four and zero the rest.
struct pruner {
  const char *folder;
  uint64_t disk_bytes;
  uint64_t keep_ns;
  struct allowance *allowance;  // borrowed during a scan
  uint64_t scanned_ns;
  uint64_t room_bytes;  // what this run may write before it looks again
};

// Call after each write. It scans the folder only when a limit may be near.
void pruner_run(struct pruner *pruner, uint64_t now_ns, uint64_t written_bytes);

#endif
