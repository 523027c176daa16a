// Looks through the classes that the JVM has loaded. For a Java thread of the agent's.
#ifndef DUNLIN_AGENT_TIMING_LOADED_H
#define DUNLIN_AGENT_TIMING_LOADED_H

#include <jni.h>

#include "agent/timing/class_marks.h"

struct class_list {
  jclass *classes;
  jint count;
};

// Those that may have probes or should have by the plan in force, unless they have a mark among
// `passed_over`. Marks them as visited. False on failure. Either way the list is to be released.
bool loaded_choose(JNIEnv *jni, struct class_marks *marks, uint32_t passed_over,
                   struct class_list *chosen);
void loaded_release(JNIEnv *jni, struct class_list *chosen);

// Lists the hidden classes that the plan covers as skipped. No event tells of them without slowing
// virtual threads.
void loaded_list_hidden(JNIEnv *jni);

// Lists the class as one that the JVM would not change.
void loaded_list_refused(jclass type);

#endif
