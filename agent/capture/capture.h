// Captures the calling thread's stack with whichever walker suits this JVM.
//
// Invariant: a stack's buffer belongs to one capture from capture_begin to capture_end.
// Progress: with Dunlin's own walker, bounded. The fallback goes through the JVM's.
#ifndef DUNLIN_AGENT_CAPTURE_CAPTURE_H
#define DUNLIN_AGENT_CAPTURE_CAPTURE_H

#include <jvmti.h>
#include <ucontext.h>

#include "agent/options/options.h"
#include "agent/stack/raw_stack.h"

// When the agent loads. False when memory is short.
bool capture_prepare(JavaVM *vm, uint32_t depth, size_t memory);

// On `thread`, once the JVM is initialised.
void capture_start(JNIEnv *jni, jthread thread, enum walker_choice choice);

// Any thread or signal handler. False when every buffer is in use.
bool capture_begin(struct raw_stack *stack);
void capture_end(struct raw_stack *stack);

// In a signal handler. `jni` is NULL unless the thread is a running Java thread.
void capture_interrupted(const ucontext_t *context, JNIEnv *jni, struct raw_stack *stack);

// In a JVMTI callback. Java frames only.
void capture_caller(struct raw_stack *stack);

// The ClassLoad event, which gives the first chances to check the walker.
void JNICALL capture_on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass loaded);

// The rest is for the background thread.

// Falls back if the walker failed its check, and fetches what walks have asked for.
void capture_maintain(JNIEnv *jni);
bool capture_start_up_has_ended(void);
bool capture_wants_maintenance(void);  // any thread or handler

const char *capture_walker_name(void);

// Why the fallback is in use, or NULL.
const char *capture_fallback_reason(void);

// Whether native frames can be walked at all.
bool capture_reads_memory(void);

size_t capture_memory(void);

#endif
