// The agent's connection to the JVM. Nothing here is for a signal handler.
#ifndef DUNLIN_AGENT_JVM_JVM_H
#define DUNLIN_AGENT_JVM_JVM_H

#include <jvmti.h>
#include <stdbool.h>

// Set by jvm_connect.
extern jvmtiEnv *jvmti;

// Whether the JVM has finished starting. Needs no jvm_connect.
bool jvm_is_live(JavaVM *vm);

// When the agent loads. This module adds its own callbacks to `callbacks`.
bool jvm_connect(JavaVM *vm, jvmtiEventCallbacks callbacks);

// 11 for JDK 11, and so on; 1 for JDK 8.
int jvm_release(void);

bool jvm_add_capabilities(jvmtiCapabilities capabilities);
bool jvm_set_event(jvmtiEvent event, bool on);
void jvm_free(void *jvmti_memory);

// On a Java thread, before the background thread runs.
void jvm_find_system_group(JNIEnv *jni);

// From now on jvm_enter fails.
void jvm_set_dead(void);
bool jvm_is_dead(void);

// Makes another thread of the agent's a daemon of the JVM. NULL on failure.
JNIEnv *jvm_attach_helper(const char *name);
void jvm_detach_helper(void);

// The rest is for the background thread, which joins the JVM as a daemon when it first needs to.

// Any call into the JVM waits for a collection to end, and the recording should not.
bool jvm_is_collecting(void);

// Opens a scope for local references. NULL when the JVM cannot be entered.
JNIEnv *jvm_enter(void);
void jvm_leave(JNIEnv *jni);

// Before the thread exits.
void jvm_detach(void);

#endif
