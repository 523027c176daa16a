// Finds the JVM's own record of a thread.
#ifndef DUNLIN_AGENT_HOTSPOT_JAVA_THREAD_H
#define DUNLIN_AGENT_HOTSPOT_JAVA_THREAD_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

// Once, on a Java thread, after layout_load. `thread` is the calling thread.
bool java_thread_start(JNIEnv *jni, jobject thread);

// The calling thread's JavaThread, or 0 when it has none. Safe in a signal handler.
uintptr_t java_thread_current(void);

// The same for its JNIEnv. Gives `from_event` when java_thread_start has not succeeded.
JNIEnv *java_thread_current_jni(JNIEnv *from_event);

// Whether the JVM sets up state for every new virtual thread, at about 2 µs each, while
// any event that can be asked for by thread is on. ThreadEnd, ClassLoad and allocation samples are
// such.
bool java_thread_events_are_costly(void);

// After java_thread_start has succeeded.
uintptr_t java_thread_of_jni(JNIEnv *jni);

// Of a running platform thread, or 0. Calls JNI.
uintptr_t java_thread_address(JNIEnv *jni, jobject thread);

// The kernel's id for a running platform thread, or 0. Calls JNI.
uint32_t java_thread_tid(JNIEnv *jni, jobject thread);

#endif
