// Walks the frames that a running virtual thread still has in the heap. After a yield, the JVM
// copies only the top few back to the carrier's stack.
//
// Invariant: the field offsets are written once, before `ready` is published.
// Progress: the walk is bounded and never waits. A collector may move the heap under it; reads are
// fault-safe and each frame must be found in the code cache, so that ends in a mark.
#ifndef DUNLIN_AGENT_HOTSPOT_CONTINUATION_H
#define DUNLIN_AGENT_HOTSPOT_CONTINUATION_H

#include <jni.h>

#include "agent/hotspot/walk.h"

// The carrier thread, its signal handler included. Never gives WALK_ON.
enum walk_result continuation_walk(struct walk *walk);

// Any thread: whether a walk needed continuation_load. Looking the classes up any earlier would
// initialise them, and start the scheduler in programs that have no virtual threads.
bool continuation_wants_load(void);

// One Java thread.
void continuation_load(JNIEnv *jni);

#endif
