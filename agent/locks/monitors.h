// Waits for monitors, from JVMTI's two events. HotSpot posts the first when spinning has failed,
// and the second with the monitor held. A thread that Object.notify woke gets no first event, so
// its way back into the monitor is not a wait.
#ifndef DUNLIN_AGENT_LOCKS_MONITORS_H
#define DUNLIN_AGENT_LOCKS_MONITORS_H

#include <jvmti.h>
#include <stdbool.h>

void JNICALL monitors_on_enter(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor);
void JNICALL monitors_on_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor);

// For the background thread, or a Java thread before there is one.
bool monitors_begin(jvmtiEnv *env, JNIEnv *jni);
void monitors_end(jvmtiEnv *env);

#endif
