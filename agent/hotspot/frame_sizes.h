// Remembers the frame size and compile id at a return address, which spares a walk two cold pages
// for each compiled frame.
//
// Invariant: an entry is one word that holds its own key, so any thread or signal handler may read
// and write at any time, wait-free and with no ordering.
//
// An entry goes stale when its code is freed and a call in new code ends at the same address. Then
// either the walk is lost and is made again without the cache, or the background thread finds that
// the compile id has gone. Both turn the cache off for a while, and no frame gets a wrong name.
#ifndef DUNLIN_AGENT_HOTSPOT_FRAME_SIZES_H
#define DUNLIN_AGENT_HOTSPOT_FRAME_SIZES_H

#include "agent/hotspot/code_cache.h"

// Fills all of `code` but its blob.
bool frame_sizes_get(uintptr_t pc, struct code *code);
void frame_sizes_put(uintptr_t pc, const struct code *code);
void frame_sizes_distrust(void);

// The background thread, each round. Turns the cache on again, empty, once things have been quiet.
void frame_sizes_maintain(int64_t now);

#endif
