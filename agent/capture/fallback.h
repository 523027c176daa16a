// Captures stacks through the JVM's own walkers, for a JVM whose layout Dunlin does not know.
// They need an id for every method, which the JVM never frees, and they fail in stubs.
#ifndef DUNLIN_AGENT_CAPTURE_FALLBACK_H
#define DUNLIN_AGENT_CAPTURE_FALLBACK_H

#include <jvmti.h>
#include <ucontext.h>

#include "agent/stack/java_names.h"
#include "agent/stack/raw_stack.h"

// Once, on a Java thread.
void fallback_start(JNIEnv *jni);

void JNICALL fallback_on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass prepared);

// In a signal handler. False when the thread has no Java frame.
bool fallback_walk_interrupted(const ucontext_t *context, JNIEnv *jni, struct raw_stack *stack);

// In a JVMTI callback.
void fallback_walk_caller(struct raw_stack *stack);

// Inside jvm_enter, for a RAW_METHOD_ID frame. False when its class has gone.
bool fallback_read_names(const uint64_t *words, struct java_names *names);
uint32_t fallback_line(const uint64_t *words);

#endif
