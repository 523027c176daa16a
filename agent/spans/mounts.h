// Moves a virtual thread's spans with it from carrier to carrier. The JVM's events slow every
// virtual thread, so they are asked for only once one of them has had to do with a span.
//
// Invariant: one thread at a time switches the events, and then looks again at what is wanted.
// Progress: only mounts_follow_now waits for another thread, and for a second at most.
#ifndef DUNLIN_AGENT_SPANS_MOUNTS_H
#define DUNLIN_AGENT_SPANS_MOUNTS_H

#include <jni.h>

#include "agent/spans/spanning.h"
#include "agent/threads/thread.h"

extern __attribute__((visibility("hidden"))) atomic_bool mounts_are_wanted;

// Any thread, but not in a signal handler. It wakes the background thread.
void mounts_want(void);

// Who the calling thread is, for spanning.h.
static inline struct spanner spanner_of(struct thread *thread, uint64_t virtual_thread) {
  if (virtual_thread && UNLIKELY(!PEEK(mounts_are_wanted))) mounts_want();
  return (struct spanner){&thread->spans, virtual_thread};
}

// Returns once the events are on. For the application's own code: a probe may run in the middle of
// a mount, which the JVM would then wait for.
void mounts_follow_now(JNIEnv *jni);

// For the background thread. Follows mounts if they are wanted and spans may be in use.
void mounts_review(bool (*may_be_in_use)(void));

#endif
