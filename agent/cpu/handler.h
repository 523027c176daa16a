// The signal handler that takes CPU samples.
//
// Invariants: it runs with its own signal blocked, so it is never nested; it writes only to its own
// thread's record and to blocks from the pools. It stays installed for the life of the process.
// Progress: bounded, with no lock, allocation, loader call or file write.
#ifndef DUNLIN_AGENT_CPU_HANDLER_H
#define DUNLIN_AGENT_CPU_HANDLER_H

#include "agent/cpu/trigger.h"
#include "agent/source/source.h"

// These are all for the background thread.

// While the gate is closed.
void handler_start(const struct source_setting *shared, int signal);

// Moves from SIGPROF to SIGVTALRM if only that is free. Otherwise a handler that was there first
// gets every signal that is not ours.
bool handler_install(void);
int handler_signal(void);

// False once something else has taken the signal.
bool handler_is_installed(void);

// Lets the handler wake it once more for a new library.
void handler_begin_round(void);

#endif
