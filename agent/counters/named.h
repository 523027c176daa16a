// The names of the application's own counters, from the Java API.
#ifndef DUNLIN_AGENT_COUNTERS_NAMED_H
#define DUNLIN_AGENT_COUNTERS_NAMED_H

#include <stdint.h>

#include "agent/base/text.h"

// For any thread, but not in a handler. `name` is in modified UTF-8. Equal names give equal ids,
// which hold as long as the process and are never 0. Past the limit: SPAN_OVERFLOW.
uint16_t named_id(struct text name);

// For the background thread.
uint32_t named_frame(uint16_t id);
size_t named_memory(void);

#endif
