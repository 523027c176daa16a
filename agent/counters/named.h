// The application's own counters, from the Java API. They count in every run, whatever its options.
// For any Java thread, at any time.
#ifndef DUNLIN_AGENT_COUNTERS_NAMED_H
#define DUNLIN_AGENT_COUNTERS_NAMED_H

#include <stdint.h>

#include "agent/base/text.h"

enum { NAMED_COUNTERS = 1024, NAMED_OVERFLOW = 1 };

// `name` is in modified UTF-8, and not empty. Equal names give equal ids, which hold as long as the
// process. Past the limit: NAMED_OVERFLOW, which counts like any other.
uint32_t named_id(struct text name);

void named_add(uint32_t id, uint64_t amount);

#endif
