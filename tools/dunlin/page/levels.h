// Turns the levels of a segment into changes, whose sum up to any time is the state then.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_LEVELS_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_LEVELS_H

#include "tools/dunlin/page/placer.h"

// Only what the census counts remains at the end. All else is taken away where its segment ends,
// and the next segment states it again. Rewinds the segment.
void levels_add_segment(struct placer *placer, struct layer *layer, const struct census *census,
                        const struct recording *recording, size_t entry, struct segment *segment);

#endif
