// What the allocation callback reads straight from the JVM, where JVMTI is too slow or has nothing.
#ifndef DUNLIN_AGENT_HOTSPOT_HEAP_H
#define DUNLIN_AGENT_HOTSPOT_HEAP_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/base/text.h"

// Once, after hotspot_start has succeeded. Without it the rest find nothing.
void heap_learn_layout(void);

// The name that the JVM has for a class, which holds as long as the reference. Empty when a
// collector is in the way, as ZGC mostly is.
struct text heap_class_name(jclass type);

// Copies that name as a signature, and gives its size. Also 0 when it may not fit.
size_t heap_class_signature(jclass type, char *into, size_t room);

// How many bytes a JavaThread has allocated; negative when unknown. It can be wrong for the moment
// in which a collector takes the thread's buffer.
int64_t heap_allocated_by(uintptr_t java_thread);

// The same for the calling thread.
int64_t heap_allocated_here(JNIEnv *jni);

#endif
