// The counters that HotSpot keeps for jstat. After safe_read_start; not for a signal handler.
#ifndef DUNLIN_AGENT_HOTSPOT_PERF_DATA_H
#define DUNLIN_AGENT_HOTSPOT_PERF_DATA_H

#include <stdint.h>

// The address of a 64-bit counter, for safe_read_u64. 0 when there is none, as with
// -XX:-UsePerfData.
uintptr_t perf_data_find(const char *name);

#endif
