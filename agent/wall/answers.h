// Has a running thread take its own stack, in the CPU source's signal handler.
//
// Invariants: a handler takes a request with one exchange, so it is answered at most once. The
// answer waits in the thread's own frame table. One that comes late is still a stack of that
// thread. Progress: wait-free; the sampler comes back for the answer. Callers: start and stop from
// the background thread. The rest from whoever accounts for the thread (see roster.h), inside the
// gate.
#ifndef DUNLIN_AGENT_WALL_ANSWERS_H
#define DUNLIN_AGENT_WALL_ANSWERS_H

#include "agent/source/source.h"
#include "agent/stack/raw_stack.h"

struct answer {
  uint64_t span;
  int64_t rest_until;  // asked again sooner, the thread might do little else
};

// The pool lasts for the run.
void answers_start(struct pool *for_run);
void answers_stop(void);

// Signals the thread.
void answers_demand(struct thread *thread);

// Sends no signal: the thread answers with its next CPU sample, if there is one.
void answers_invite(struct thread *thread);

// Fills the stack's words. False when there is no answer yet.
bool answers_take(struct thread *thread, struct raw_stack *stack, struct answer *answer);

// For a thread that has ended, or a run that has.
void answers_forget(struct thread *thread, struct raw_stack *scratch);

#endif
