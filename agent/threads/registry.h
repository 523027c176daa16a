// The threads of the process. Java threads add themselves; the background thread adds the others.
//
// Invariants: a live thread has at most one record, whoever adds it. A record is removed only after
// its thread is dead, so a thread may use its own record freely. Records are never unmapped.
// Progress: every call ends in a bounded number of steps, and none takes a lock.
#ifndef DUNLIN_AGENT_THREADS_REGISTRY_H
#define DUNLIN_AGENT_THREADS_REGISTRY_H

#include "agent/threads/thread.h"

enum { MOST_THREADS = (1 << 15) - 1 };

struct thread_hooks {
  void (*added)(struct thread *thread);    // on whichever thread added it, which then flags it
  void (*exiting)(struct thread *thread);  // on the thread itself, if it ever called registry_self
};

// Once, before the rest.
bool registry_start(size_t memory, const struct thread_hooks *hooks);

// The calling thread's record, added on first use. NULL when the registry is full or the thread is
// exiting. Not in a signal handler.
struct thread *registry_self(void);

// These may run in a signal handler.

// NULL when there is no record, or its thread has exited. Only for the calling thread's own id,
// unless the caller is the background thread.
struct thread *registry_find(uint32_t tid);

// What registry_self gave this thread, or NULL. In a forked child it is the parent's record.
struct thread *registry_known_self(void);

// Asks the background thread to look at this record.
void registry_flag(struct thread *thread);

// Below MOST_THREADS.
size_t registry_index(const struct thread *thread);

// Every record that was ever used, in use or not. NULL past the last. Another thread's record may
// be removed at any moment, unless the caller is the background thread or has an agreement with it.
struct thread *registry_record(size_t index);
#define EACH_THREAD(thread) for (size_t index = 0; ((thread) = registry_record(index)); index++)

// The rest is for the background thread.

// Admits no more threads than fit in `memory`, or in what registry_start was given.
void registry_limit(size_t memory);

// Follows the threads that do not add themselves. It lists /proc only when one is missing.
void registry_discover(void);
struct thread *registry_add(uint32_t tid);

// Also finds a thread that has exited, until its record is removed.
struct thread *registry_recall(uint32_t tid);

// The thread's CPU clock. When it is dead: negative, and the record is marked exited and flagged.
int64_t registry_read_clock(struct thread *thread);

void registry_each(void (*visit)(struct thread *thread));
void registry_each_flagged(void (*visit)(struct thread *thread));

// Its thread must be dead.
void registry_remove(struct thread *thread);

size_t registry_size(void);
uint64_t registry_added(void);
uint64_t registry_discovered(void);
uint64_t registry_refused(void);
size_t registry_memory(void);

#endif
