// Counts platform threads as they start or attach, by their names without numbers. Virtual threads
// are left out: they come by the million, and an event for each would slow them.
#ifndef DUNLIN_AGENT_COUNTERS_THREAD_STARTS_H
#define DUNLIN_AGENT_COUNTERS_THREAD_STARTS_H

#include <jvmti.h>

void JNICALL thread_starts_on_start(jvmtiEnv *env, JNIEnv *jni, jthread java);

// For the background thread, or a Java thread before there is one.
void thread_starts_begin(jvmtiEnv *env, JNIEnv *jni);
void thread_starts_end(jvmtiEnv *env);

#endif
