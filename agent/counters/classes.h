// Counts each class once, under the loader that defined it.
//
// The JVM tells of a class again for every other loader that it is asked of, so a class is tagged
// when it is first seen.
#ifndef DUNLIN_AGENT_COUNTERS_CLASSES_H
#define DUNLIN_AGENT_COUNTERS_CLASSES_H

#include <jvmti.h>
#include <stdbool.h>

void JNICALL classes_on_load(jvmtiEnv *env, JNIEnv *jni, jthread java, jclass type);

// For the background thread, or a Java thread before there is one. The classes that are there
// already are counted if the counts are open by then.
bool classes_begin(jvmtiEnv *env, JNIEnv *jni);
void classes_end(jvmtiEnv *env, JNIEnv *jni);

#endif
