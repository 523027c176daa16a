// Heap allocations, sampled by the JVM or counted exactly, and the live heap.
#ifndef DUNLIN_AGENT_ALLOC_ALLOC_H
#define DUNLIN_AGENT_ALLOC_ALLOC_H

#include "agent/source/source.h"

extern const struct source alloc_source;

// When the agent loads, before the JVM's first threads draw their first sample.
void alloc_prepare(const struct options *options);

#endif
