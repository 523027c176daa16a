// What exact timing asks of JVMTI. It has an environment of its own, so that it can come and go
// without touching the other sources' events and capabilities.
#ifndef DUNLIN_AGENT_PROBES_JVM_EVENTS_H
#define DUNLIN_AGENT_PROBES_JVM_EVENTS_H

#include <jni.h>

#include "agent/calls/methods.h"

// These three are for the background thread.
bool jvm_events_connect(JNIEnv *jni);
void jvm_events_follow_pauses(bool on);

// Only the CPU clock needs to know when a carrier changes its virtual thread.
void jvm_events_follow_carriers(JNIEnv *jni, bool on);

// From a probe: whether a constructor of this one's class is on the calling thread's stack, below
// the method that is being entered. True when the JVM does not say.
bool jvm_events_is_constructing(const struct method *constructor);

#endif
