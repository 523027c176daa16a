// Waits for java.util.concurrent's locks, from probes in the methods that a thread enters only
// after its first try has failed.
#ifndef DUNLIN_AGENT_LOCKS_SYNCHRONIZERS_H
#define DUNLIN_AGENT_LOCKS_SYNCHRONIZERS_H

#include <jvmti.h>

// The probes stay whenever anyone retransforms those classes, exact timing included.
void JNICALL synchronizers_on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined,
                                         jobject loader, const char *name, jobject domain,
                                         jint size, const unsigned char *bytes, jint *new_size,
                                         unsigned char **new_bytes);

// For the background thread, or a Java thread before there is one. Gives NULL, or why it failed.
const char *synchronizers_begin(jvmtiEnv *env, JNIEnv *jni);
void synchronizers_end(jvmtiEnv *env, JNIEnv *jni);

#endif
