// What the probes call, and all that follows from it up to the aggregator. For the background
// thread inside jvm_enter, or for a Java thread before there is one, unless it says otherwise.
#ifndef DUNLIN_AGENT_PROBES_PROBES_H
#define DUNLIN_AGENT_PROBES_PROBES_H

#include <jni.h>

#include "agent/calls/methods.h"
#include "agent/source/source.h"

// Defines the probes' class, the first time. That is all that spans need.
bool probes_define(JNIEnv *jni);

// Does that, and reserves `memory`. The probes do nothing yet.
// Gives NULL, or why timing cannot work.
const char *probes_reserve(JNIEnv *jni, const struct source_setting *setting, size_t memory,
                           uint32_t depth);

// From probes_reserve to probes_release. Any thread may add to it meanwhile.
struct methods *probes_methods(void);

// The probes start counting, or go on with the other choice of clocks.
void probes_open(JNIEnv *jni, bool with_cpu_clock);

// They stop counting, and all that they counted goes to the aggregator. Needs no jvm_enter. False
// when a thread was still inside a probe at the monotonic deadline: call it again later.
bool probes_close(int64_t deadline);

// Once probes_close has returned true, or if they were never opened.
void probes_release(void);

// As in struct source, at any time, and outside jvm_enter.
void probes_thread_exiting(struct thread *thread);
void probes_settle(struct thread *thread);
void probes_maintain(int64_t now);
void probes_publish(int64_t now);
size_t probes_memory(void);

// Clears the totals behind the counters, for a new run.
void probes_start_run(void);

// What the probes have cost the application in this run, as of the latest probes_publish.
int64_t probes_cost_ns(void);

// Whether a method must stay without probes: they call it, or it switches between a virtual thread
// and its carrier. With no name, whether its whole class must. Any thread.
bool probes_need(struct text holder, struct text name);

#endif
