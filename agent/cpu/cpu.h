// CPU time: samples where it can, and a mark for the rest, so that each thread matches its clock.
#ifndef DUNLIN_AGENT_CPU_CPU_H
#define DUNLIN_AGENT_CPU_CPU_H

#include "agent/source/source.h"

extern const struct source cpu_source;

#endif
