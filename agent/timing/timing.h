// Decides when probes go in and come out: those of exact timing, and those of spans.
#ifndef DUNLIN_AGENT_TIMING_TIMING_H
#define DUNLIN_AGENT_TIMING_TIMING_H

#include "agent/source/source.h"

extern const struct source timing_source;

// When the agent loads with the JVM. The JIT then notes what each compiled method depends on, and
// the first switch need not throw all compiled code away.
void timing_prepare(void);

// Whether another thread may be retransforming classes for it. For the background thread.
bool timing_is_switching(void);

// What that thread's finished switches have taken in this run. For the background thread.
int64_t timing_switch_cpu_ns(void);

#endif
