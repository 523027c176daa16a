// HotSpot's events for a virtual thread that gets a carrier, and for one that leaves it.
#ifndef DUNLIN_AGENT_JVM_MOUNT_EVENTS_H
#define DUNLIN_AGENT_JVM_MOUNT_EVENTS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

// A callback's further arguments are the JNIEnv and the thread. NULL turns its event off. False
// when the JVM has no such events. It runs no Java code, but waits for the virtual threads that
// are moving, so it is not for a thread that may be one of them.
bool mount_events_set(jvmtiEnv *env, JNIEnv *jni, jvmtiExtensionEvent on_mount,
                      jvmtiExtensionEvent on_unmount);

// For the callbacks.
uint64_t mount_events_thread_id(JNIEnv *jni, jthread thread);

#endif
