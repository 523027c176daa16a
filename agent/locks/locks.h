// Waits for monitors and for java.util.concurrent's locks.
#ifndef DUNLIN_AGENT_LOCKS_LOCKS_H
#define DUNLIN_AGENT_LOCKS_LOCKS_H

#include "agent/source/source.h"

extern const struct source locks_source;

#endif
