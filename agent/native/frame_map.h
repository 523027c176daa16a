// One bit for each few bytes of a library's code, set where its unwind tables say that the frame
// pointer leads to the caller. Threads are mostly interrupted at instructions never seen before,
// and this spares them the search and the interpreter, which cost microseconds when cold.
//
// A map is never freed, so only a library that stays loaded may have one. Walks ask for a region,
// and the background fills it in. Bits only rise and a clear bit claims nothing, so everything is
// wait-free and needs no ordering.
#ifndef DUNLIN_AGENT_NATIVE_FRAME_MAP_H
#define DUNLIN_AGENT_NATIVE_FRAME_MAP_H

#include "agent/base/allowance.h"
#include "agent/native/image.h"

// Background thread. NULL when it would take too much of the allowance.
struct frame_map *frame_map_create(const struct image *image, struct allowance *allowance);

// Background thread: fills in the regions that walks have asked for.
void frame_map_serve_requests(const struct image *image);

// Any thread or signal handler. The image must have a map and hold the address.
bool frame_map_is_linked(const struct image *image, uintptr_t address);
void frame_map_prefetch(const struct image *image, uintptr_t address);
void frame_map_request(const struct image *image, uintptr_t address);

#endif
