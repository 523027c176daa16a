// Ties thread records to their java.lang.Thread, which has the full and current name.
#ifndef DUNLIN_AGENT_THREADS_JAVA_THREADS_H
#define DUNLIN_AGENT_THREADS_JAVA_THREADS_H

#include <jvmti.h>

#include "agent/stack/java_names.h"
#include "agent/threads/thread.h"

void JNICALL java_threads_on_start(jvmtiEnv *env, JNIEnv *jni, jthread java);
void JNICALL java_threads_on_end(jvmtiEnv *env, JNIEnv *jni, jthread java);

// The rest is for the background thread, inside jvm_enter, or for a Java thread before there is
// one.

// Follows the calling thread and those that start from now on.
void java_threads_follow_new(JNIEnv *jni);

// Follows every thread.
void java_threads_follow(JNIEnv *jni);

void java_threads_let_go(JNIEnv *jni);

// False when the thread has no java.lang.Thread.
bool java_threads_read_name(JNIEnv *jni, struct thread *thread, struct java_name *name);

void java_threads_release(JNIEnv *jni, struct thread *thread);

// Anywhere.
bool java_threads_holds(struct thread *thread);

// Its JavaThread, which may be freed at any moment, or 0.
uintptr_t java_threads_address(JNIEnv *jni, struct thread *thread);

#endif
