// Counts each Throwable as its constructor returns, through a probe there. JVMTI's own event would
// take exception handling away from compiled code.
#ifndef DUNLIN_AGENT_COUNTERS_EXCEPTIONS_H
#define DUNLIN_AGENT_COUNTERS_EXCEPTIONS_H

#include <jvmti.h>

// For the agent's first environment, which sees the class before exact timing's does. The probe
// then stays whenever anyone retransforms Throwable.
void JNICALL exceptions_on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                      const char *name, jobject domain, jint size,
                                      const unsigned char *bytes, jint *new_size,
                                      unsigned char **new_bytes);

// For the background thread, or a Java thread before there is one. Gives NULL, or why it failed.
const char *exceptions_begin(JNIEnv *jni);
void exceptions_end(JNIEnv *jni);

#endif
