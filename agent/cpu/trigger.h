// What signals a thread as it uses CPU: a perf `cpu-clock` event, or a POSIX CPU timer.
//
// Invariant: a trigger is closed by whoever took it out of its thread's record, so exactly once.
// Progress: no call waits for another thread.
#ifndef DUNLIN_AGENT_CPU_TRIGGER_H
#define DUNLIN_AGENT_CPU_TRIGGER_H

#include <signal.h>

#include "agent/threads/thread.h"

enum trigger_kind { TRIGGER_NONE, TRIGGER_TIMER, TRIGGER_PERF };

// When a run starts.
void trigger_start(void);

// For the triggers opened from now on.
void trigger_use_signal(int signal);

// The background thread; the first perf event on a machine takes tens of milliseconds.
// Gives 0 and lets perf triggers be opened, or gives the errno that forbids them.
int trigger_enable_perf(void);
void trigger_disable_perf(void);

// Any thread. Replaces the thread's trigger with one that first fires after `first` of CPU time.
// False, leaving the old one, when the system refuses or descriptors are short.
bool trigger_open(struct thread *thread, enum trigger_kind kind, int64_t first, int64_t period);
void trigger_close(struct thread *thread);

// In a forked child, whose descriptors are its parent's events.
void trigger_close_in_child(struct thread *thread);

// The rest may run in a signal handler.

enum trigger_kind trigger_kind_of(struct thread *thread);

// The kind of trigger that sent this signal, or TRIGGER_NONE when it is somebody else's.
// `thread` is NULL when the thread has no record.
enum trigger_kind trigger_that_sent(const siginfo_t *info, struct thread *thread);

// A perf event stops after it first fires, until this gives it its period. A timer is left alone.
bool trigger_has_paused(const siginfo_t *info);
void trigger_resume(struct thread *thread);

// More than one when a timer was due again before the kernel's tick noticed it.
uint32_t trigger_firings(const siginfo_t *info);

#endif
