// The JVMTI callback that takes allocations, and the settings that it follows.
//
// Invariant: each setting is one word, and the callback is right under any mix of old and new.
// Progress: that of capturing.h.
#ifndef DUNLIN_AGENT_ALLOC_CALLBACK_H
#define DUNLIN_AGENT_ALLOC_CALLBACK_H

#include <jvmti.h>

#include "agent/source/source.h"
#include "lockfree/site_table.h"

enum callback_mode {
  CALLBACK_FOLLOWS_ONLY,  // samples are for the live heap alone
  CALLBACK_SAMPLES,
  CALLBACK_SAMPLES_WARILY,  // and a burst wakes the background thread
  CALLBACK_COUNTS_ALL,      // and the interval is for the live heap alone
};

// While the gate is closed.
void callback_start(const struct source_setting *shared);

void JNICALL callback_on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread java, jobject object,
                                    jclass type, jlong size);

// On a Java thread. The JVM draws each thread's next sample with the interval of that moment.
bool callback_set(enum callback_mode mode, uint64_t interval);

// Any thread.
uint64_t callback_interval(void);

// What the JVM has: 1 when it tells of every object.
uint64_t callback_jvm_interval(void);

// Allocates until the JVM tells of each of the calling thread's objects. These do not count.
void callback_catch_up(JNIEnv *jni);

// What threads without a record allocated since the last call.
struct site_totals callback_take_strays(void);

#endif
