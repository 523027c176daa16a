// The counters that HotSpot keeps for jstat. Not for a signal handler.
#ifndef DUNLIN_AGENT_HOTSPOT_PERF_COUNTERS_H
#define DUNLIN_AGENT_HOTSPOT_PERF_COUNTERS_H

#include <stdint.h>

// The address of a 64-bit counter, to be read fault-safely: the JVM may unmap it as it exits.
// 0 when there is no such counter, as with -XX:-UsePerfData.
uintptr_t perf_counter_find(const char *name);

#endif
