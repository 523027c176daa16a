// The probes' class in the JVM, and the way from its native methods to agent/calls and
// agent/spans.
#ifndef DUNLIN_AGENT_PROBES_NATIVES_H
#define DUNLIN_AGENT_PROBES_NATIVES_H

#include <jni.h>

#include "agent/calls/tracker.h"

// The one that the native methods count into.
extern struct tracker natives_tracker;

// Does nothing when it has succeeded before. For the background thread.
bool natives_define(JNIEnv *jni);

// Runs `calls` empty timed calls of the method `id + 1` in one of `id`, counting into `carrier`.
void natives_rehearse(JNIEnv *jni, struct carrier *carrier, uint32_t id, int calls);

#endif
