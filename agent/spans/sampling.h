// What the sources ask of spans. All of it is wait-free, and may run inside the gate on any thread
// or in a signal handler, unless it says otherwise.
#ifndef DUNLIN_AGENT_SPANS_SAMPLING_H
#define DUNLIN_AGENT_SPANS_SAMPLING_H

#include <jni.h>

#include "agent/threads/thread.h"

// The id of the innermost span that the thread, or the virtual thread on it, is in; or 0. That span
// and those around it will be recorded. The thread need not be the caller.
uint64_t span_for_sample(struct thread *thread);

// For the thread itself. The same id for a wait that may turn out too short to keep. A span that
// only such calls have asked for, and that ends before the earliest of their monotonic times,
// counts as not sampled.
uint64_t span_for_wait(struct thread *thread, int64_t until);

// When its outermost span began, on the monotonic clock, or 0.
int64_t span_start_of(struct thread *thread);

// Whether a span has begun or been open in the last seconds.
bool spans_are_in_use(void);

// Not in a handler. `resumed` runs inside the gate on a carrier, once a virtual thread that is in a
// span has come back to it. It left its last carrier at `since`. NULL ends this.
void spans_watch_resumptions(void (*resumed)(struct thread *carrier, JNIEnv *jni, int64_t since));

// Not in a handler. `began` runs inside the gate on a thread when it first begins, enters, ends or
// mounts a span, and again the first time after each flush. It must be wait-free. NULL ends this.
void spans_watch_beginnings(void (*began)(struct thread *carrier));

#endif
