// Passes news on to the watchers of sampling.h. For the thread itself, not in a signal handler.
#ifndef DUNLIN_AGENT_SPANS_WATCHERS_H
#define DUNLIN_AGENT_SPANS_WATCHERS_H

#include <jni.h>

#include "agent/threads/thread.h"

void watchers_tell_of_activity(struct span_own *own);

// `left_at` is a stamp.
void watchers_tell_of_resumption(struct thread *carrier, JNIEnv *jni, int64_t left_at);

// For the background thread, about once a second.
void watchers_review_use(bool is_in_use, int64_t now);

// And when the run has ended.
void watchers_forget_use(void);

static inline struct thread *thread_with(struct span_own *own) {
  return (struct thread *)((char *)own - offsetof(struct thread, spans));
}

#endif
