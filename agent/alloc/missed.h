// In exact mode, finds the bytes that the JVM allocated without telling, from each thread's own
// counter. After a live switch, it tells of nothing until the thread's next sample is due.
//
// Invariant: `missed.origin` is the background thread's until the thread's first callback takes it,
// so each byte is found by one of the two. Progress: wait-free.
#ifndef DUNLIN_AGENT_ALLOC_MISSED_H
#define DUNLIN_AGENT_ALLOC_MISSED_H

#include <jni.h>

#include "agent/threads/thread.h"

// On the thread, for each object.
uint64_t missed_before(struct thread *thread, JNIEnv *jni, uint64_t size);

// The rest is for the background thread, or a Java thread before there is one.

// Exact mode begins, with no callback counting yet.
void missed_start(JNIEnv *jni);

// What a thread that has had no callback has allocated since the last call.
uint64_t missed_by_silent_thread(JNIEnv *jni, struct thread *thread);

#endif
