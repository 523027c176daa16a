// Records each stop-the-world GC pause. It is always on.
#ifndef DUNLIN_AGENT_PAUSES_PAUSES_H
#define DUNLIN_AGENT_PAUSES_PAUSES_H

#include "agent/source/source.h"

extern const struct source pauses_source;

#endif
