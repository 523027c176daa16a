// What holds the program up from outside: safepoints, waiting for a core, and a cgroup's quota.
#ifndef DUNLIN_AGENT_STALLS_STALLS_H
#define DUNLIN_AGENT_STALLS_STALLS_H

#include "agent/source/source.h"

extern const struct source stalls_source;

#endif
