// Remembers the frame size and the code's header for a return address. A walk can then go on to the
// caller at once, while the check that the code is still the same runs beside it.
//
// Invariant: an entry is one word that holds its own key, so any thread or signal handler may read
// and write at any time, wait-free and with no ordering.
#ifndef DUNLIN_AGENT_HOTSPOT_FRAME_SIZES_H
#define DUNLIN_AGENT_HOTSPOT_FRAME_SIZES_H

#include "agent/hotspot/code_cache.h"

// For compiled methods only.
bool frame_sizes_get(uintptr_t pc, struct code *code);
void frame_sizes_put(uintptr_t pc, const struct code *code);

#endif
