// Captures the calling thread's stack with whichever walker suits this JVM.
//
// Invariant: a stack's buffer belongs to one capture from capture_begin to capture_end.
// Progress: with Dunlin's own walker, bounded. The fallback goes through the JVM's.
#ifndef DUNLIN_AGENT_CAPTURE_CAPTURE_H
#define DUNLIN_AGENT_CAPTURE_CAPTURE_H

#include <jvmti.h>
#include <ucontext.h>

#include "agent/options/options.h"
#include "agent/os/registers.h"
#include "agent/stack/raw_stack.h"

// Once each: when the agent loads, on a Java thread of the initialised JVM, and on the background
// thread.
void capture_prepare(JavaVM *vm);
void capture_learn_layout(JNIEnv *jni);
void capture_find_libraries(size_t memory);

// For each run, on a Java thread, while the gate is closed.
bool capture_reserve(uint32_t depth, size_t memory);
void capture_start(JNIEnv *jni, enum walker_choice choice);
void capture_stop(void);
void capture_release(void);

// Inside the gate, in a signal handler too. False when every buffer is in use.
bool capture_begin(struct raw_stack *stack);
void capture_end(struct raw_stack *stack);

// In a signal handler. `jni` is NULL unless the thread is a running Java thread.
void capture_interrupted(const ucontext_t *context, JNIEnv *jni, struct raw_stack *stack);

// In a hook that native code has called, with faults unblocked. Java frames need Dunlin's walker.
void capture_hooked(struct frame_registers caller, struct raw_stack *stack);

// The native frames of another thread, which is waiting in the kernel at `frame`.
void capture_waiting_native(struct frame_registers frame, struct raw_stack *stack);

// In a JVMTI callback. Java frames only.
void capture_caller(struct raw_stack *stack);

// The same for a few frames, in a buffer of the caller's.
void capture_top_of_caller(struct raw_stack *stack);

// The same for one frame, and quicker. Gives its number of words, or 0 when it cannot tell.
size_t capture_innermost(JNIEnv *jni, uint64_t words[RAW_WORDS_PER_FRAME]);

// The ClassLoad event, which gives the first chances to check the walker.
void JNICALL capture_on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass loaded);

// The rest is for the background thread.

// Each round.
void capture_refresh(void);

// Falls back if the walker failed its check, and fetches what walks have asked for.
void capture_maintain(JNIEnv *jni);
bool capture_start_up_has_ended(void);
bool capture_wants_maintenance(void);  // any thread or handler

const char *capture_walker_name(void);

// Why the fallback is in use, or NULL. Any thread may ask whether it is.
const char *capture_fallback_reason(void);

size_t capture_memory(void);

#endif
