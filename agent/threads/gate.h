// Keeps application threads out of memory that belongs to a run, so that it can be freed.
//
// Invariant: once gate_close has returned true, no thread is between gate_enter and gate_leave, and
// none gets in until gate_open.
// Progress: entering and leaving are wait-free, nest, and write only to the thread's own record.
// Only the background thread opens, closes and waits.
#ifndef DUNLIN_AGENT_THREADS_GATE_H
#define DUNLIN_AGENT_THREADS_GATE_H

#include "agent/threads/thread.h"

// For the calling thread's own record, in a signal handler too.
bool gate_enter(struct thread *thread);
void gate_leave(struct thread *thread);

void gate_open(void);

// False when a thread is still inside at the monotonic deadline. The gate is closed all the same.
bool gate_close(int64_t deadline);

#endif
