// Dunlin's own walker of HotSpot's stacks.
#ifndef DUNLIN_AGENT_HOTSPOT_HOTSPOT_H
#define DUNLIN_AGENT_HOTSPOT_HOTSPOT_H

#include <jni.h>
#include <ucontext.h>

#include "agent/os/registers.h"
#include "agent/stack/raw_stack.h"

// When the agent loads: starts fault-safe reads, and has the compilers describe every instruction.
// False when memory cannot be read safely, and so no stack can be walked but by the JVM itself.
bool hotspot_prepare(JavaVM *vm);

// On `thread`, once the JVM is initialised. Gives NULL, or what it could not find in this JVM.
const char *hotspot_start(JNIEnv *jni, jobject thread);

// Another JavaThread, from where it left Java. Bounded and fault-safe, but the stack is true only
// if that thread's frames stayed as they were meanwhile.
void hotspot_walk_other(uintptr_t thread, struct raw_stack *stack);

// The rest walk the calling thread: bounded, fault-safe and without locks.

// In a signal handler. Java, stub and native frames.
void hotspot_walk_interrupted(const ucontext_t *context, struct raw_stack *stack);

// In a JVMTI callback or a native method. Java frames only.
void hotspot_walk_caller(struct raw_stack *stack);

// From a native frame that is making a call, whatever the thread's state. All kinds of frame.
void hotspot_walk_hooked(struct frame_registers caller, struct raw_stack *stack);

// Without hotspot_start: native frames only. `context` is the signal's that gave `frame`, or NULL.
void hotspot_walk_native(struct frame_registers frame, const ucontext_t *context,
                         struct raw_stack *stack);

#endif
