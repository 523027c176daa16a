// Exact counts of what happens in the JVM: decides when counting begins and ends.
#ifndef DUNLIN_AGENT_COUNTERS_COUNTERS_H
#define DUNLIN_AGENT_COUNTERS_COUNTERS_H

#include "agent/source/source.h"

extern const struct source counters_source;

#endif
