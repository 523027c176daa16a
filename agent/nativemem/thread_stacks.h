// Threads' stacks, which the C library maps where no hook sees it. A new thread notes its own stack
// as it starts, and again as it ends. For any thread, with no lock.
#ifndef DUNLIN_AGENT_NATIVEMEM_THREAD_STACKS_H
#define DUNLIN_AGENT_NATIVEMEM_THREAD_STACKS_H

#include <pthread.h>

struct new_thread;

// Once, before the rest.
void thread_stacks_start(void);

// NULL when the thread is to start as it would have. `frame` is the hook's frame address.
struct new_thread *thread_stacks_prepare(const pthread_attr_t *attributes, void *(*work)(void *),
                                         void *argument, const void *frame);

// One of these follows: the new thread's start routine, or the other if it could not be made.
void *thread_stacks_run(void *new_thread);
void thread_stacks_cancel(struct new_thread *thread);

#endif
