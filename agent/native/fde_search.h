// Finds an address's call frame information through the sorted table in .eh_frame_hdr.
//
// A search of a big table costs a dozen cache misses, so the background leaves hints of where to
// start. A hint is only a guess, checked against the table, and so needs no ordering and no owner.
#ifndef DUNLIN_AGENT_NATIVE_FDE_SEARCH_H
#define DUNLIN_AGENT_NATIVE_FDE_SEARCH_H

#include "agent/base/allowance.h"
#include "agent/native/cfi.h"
#include "agent/native/image.h"

// Background thread. Start before any walk.
bool fde_search_start(struct allowance *allowance);

// Any thread or signal handler; wait-free. Finds the FDE and runs it up to `address`.
enum cfi_result fde_search_frame(const struct image *image, uintptr_t address,
                                 struct cfi_frame *frame);

// Background thread. Gives every FDE that may cover some of [from, to).
void fde_search_each(const struct image *image, uintptr_t from, uintptr_t to,
                     void (*visit)(uintptr_t fde, void *argument), void *argument);

// Background thread. Leaves hints, and has the tables read from disk before walks need them. Those
// of a library with a frame map are mapped too.
void fde_search_prepare(const struct image *image);

#endif
