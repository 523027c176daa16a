// Exact method timing: decides when probes go in and come out.
#ifndef DUNLIN_AGENT_TIMING_TIMING_H
#define DUNLIN_AGENT_TIMING_TIMING_H

#include "agent/source/source.h"

extern const struct source timing_source;

// When the agent loads with the JVM. The JIT then notes what each compiled method depends on, and
// the first switch need not throw all compiled code away.
void timing_prepare(void);

#endif
