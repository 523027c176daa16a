// How long the process's threads have waited for a core. For the background thread, but for
// run_queue_thread_exiting.
#ifndef DUNLIN_AGENT_STALLS_RUN_QUEUE_H
#define DUNLIN_AGENT_STALLS_RUN_QUEUE_H

#include "agent/threads/thread.h"

// False when the kernel does not tell.
bool run_queue_start(bool from_jvm_start);

// As in struct source.
void run_queue_thread_exiting(struct thread *thread);
bool run_queue_collect(struct thread *thread);
void run_queue_settle(struct thread *thread);

// Since the last call. Without CPU samples to show which threads run, and at the end, it reads
// more.
uint64_t run_queue_take(bool has_cpu_samples, bool is_last);

#endif
