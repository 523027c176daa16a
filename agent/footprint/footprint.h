// Records how much memory the process takes, and in which parts (parts.h). It is always on.
#ifndef DUNLIN_AGENT_FOOTPRINT_FOOTPRINT_H
#define DUNLIN_AGENT_FOOTPRINT_FOOTPRINT_H

#include "agent/source/source.h"

extern const struct source footprint_source;

#endif
