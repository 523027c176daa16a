// The probes' class in the JVM, and the way from its native methods to agent/calls.
#ifndef DUNLIN_AGENT_PROBES_NATIVES_H
#define DUNLIN_AGENT_PROBES_NATIVES_H

#include <jni.h>

#include "agent/calls/tracker.h"

// The one that the native methods count into.
extern struct tracker natives_tracker;

// Does nothing when it has succeeded before. For the background thread.
bool natives_define(JNIEnv *jni);

// The calling thread's carrier, or NULL when it can have none. After natives_define.
struct carrier *natives_carrier(void);

// The calling thread's probes leave its carrier alone from now on. At any time.
void natives_leave_carrier(void);

// Runs `calls` empty timed calls of the method `id + 1` in one of `id`, counting into `carrier`.
void natives_rehearse(JNIEnv *jni, struct carrier *carrier, uint32_t id, int calls);

#endif
