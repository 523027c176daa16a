// Reads a Method's names and lines. Reads are fault-safe, but the Method may be freed meanwhile:
// check afterwards that the frame it came from still leads to it.
#ifndef DUNLIN_AGENT_HOTSPOT_METHOD_DETAILS_H
#define DUNLIN_AGENT_HOTSPOT_METHOD_DETAILS_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/stack/java_names.h"

bool method_read_names(uintptr_t method, struct java_names *names);

// The same for a thread with little room. Longer names are cut.
struct brief_names {
  char holder[1024], name[32];
};

bool method_read_brief_names(uintptr_t method, struct brief_names *names);

// 0 when unknown.
uint32_t method_line(uintptr_t method, uint16_t bci);

bool method_is_native(uintptr_t method);
bool method_is_named(uintptr_t method, const char *name);

#endif
