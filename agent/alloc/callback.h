// The JVMTI callback that takes allocation samples.
//
// Invariant: each sample is counted in its site, or else in its thread's overflow. A site's address
// is published, in the thread's ring and with the thread flagged, before the RCU read section ends.
// Progress: no lock but the JVM's own inside JVMTI calls, and liburcu's when a thread first joins.
#ifndef DUNLIN_AGENT_ALLOC_CALLBACK_H
#define DUNLIN_AGENT_ALLOC_CALLBACK_H

#include <jvmti.h>

#include "agent/source/source.h"
#include "lockfree/site_table.h"

// While the gate is closed.
void callback_start(const struct source_setting *shared, struct site_table *table);

void JNICALL callback_on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread java, jobject object,
                                    jclass type, jlong size);

// On a Java thread. The JVM draws each thread's next sample with the interval of that moment.
bool callback_set_interval(uint64_t interval);

// Whether a burst of samples wakes the background thread.
void callback_watch_rate(bool on);

// Any thread.
uint64_t callback_interval(void);

// Whether, since the last call, a site got a sample that no ring had room for.
bool callback_dropped_events(void);

// What threads without a record allocated since the last call.
struct site_totals callback_take_strays(void);

#endif
