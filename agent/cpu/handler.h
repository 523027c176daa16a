// The signal handler that takes CPU samples.
//
// Invariants: it runs with its own signal blocked, so it is never nested; it writes only to its own
// thread's record and to blocks from the pools. It stays installed for the life of the process.
// Progress: bounded, with no lock, allocation, loader call or file write.
#ifndef DUNLIN_AGENT_CPU_HANDLER_H
#define DUNLIN_AGENT_CPU_HANDLER_H

#include "agent/cpu/trigger.h"
#include "agent/source/source.h"

// Another source's part of the handler. It runs inside the gate on every signal, whoever sent it.
// True when it has walked the stack.
typedef bool (*handler_guest)(struct thread *thread, const ucontext_t *context);

// Any thread, just after handler_is_installed. Has the handler run on `thread`, without a CPU
// sample. `again` says that the last nudge was never answered. False when the signal cannot be
// sent.
bool handler_nudge(struct thread *thread, bool again);

// For a thread of the agent's, which keeps `unblocked` from call to call.
void handler_unblock(int *unblocked);

// The rest is for the background thread.

// NULL for none. The last guest may still be running.
void handler_share(handler_guest visit);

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
