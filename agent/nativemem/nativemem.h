// Native allocation sites: malloc and its kin, anonymous mappings, and threads' stacks.
#ifndef DUNLIN_AGENT_NATIVEMEM_NATIVEMEM_H
#define DUNLIN_AGENT_NATIVEMEM_NATIVEMEM_H

#include "agent/source/source.h"

extern const struct source nativemem_source;

#endif
