// What a thread does before it waits for a lock: it finds its stack, its span and a record.
//
// Every wait is timed, unless `budget` says otherwise. But walking whole stacks has an allowance of
// time, beyond which a wait gets the stack that was last walked for the same lock class, top frames
// and depth.
//
// Progress: that of the stack walker, and no lock but the JVM's own.
// Callers: prepare and set_sampling from the background thread, or a Java thread before there is
// one; the rest from any Java thread.
#ifndef DUNLIN_AGENT_LOCKS_WAITER_H
#define DUNLIN_AGENT_LOCKS_WAITER_H

#include <jni.h>

#include "agent/base/text.h"
#include "agent/os/doorbell.h"

// In place of the carrier's id.
enum { VIRTUAL_THREADS_TID = 0 };

// Before waits is opened.
void waiter_prepare(JNIEnv *jni, struct doorbell *background);

// Divides the allowance for known places by `stretch`, and takes one wait in `weight`, at random.
void waiter_set_sampling(uint32_t stretch, uint32_t weight);

// `java/lang/Object` or `[B`, or empty on failure. `*held` is for jvm_free.
struct text waiter_class_name(jclass type, char **held);

// Between waits_enter and waits_leave. `start` is when the thread reached the agent. Gives the
// token.
uint64_t waiter_begin(JNIEnv *jni, jobject java_thread, struct text lock, int64_t start);

#endif
