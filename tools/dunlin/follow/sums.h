// A profile that is added up from the stretches of trails. It comes from profile_create, with a
// query that has its event and chooses no spans.
#ifndef DUNLIN_TOOLS_DUNLIN_FOLLOW_SUMS_H
#define DUNLIN_TOOLS_DUNLIN_FOLLOW_SUMS_H

#include "tools/dunlin/follow/trail.h"
#include "tools/dunlin/query/profile.h"

// Adds the samples of the trail's stretch, in the scope's threads.
void sums_add_stretch(struct profile *profile, const struct trail *trail,
                      const struct scope *scope);

// Adds the levels at its end, if the query has any. The trail must keep them.
void sums_add_levels(struct profile *profile, const struct trail *trail, const struct scope *scope);

// Makes the totals and links the tree, for a writer. Nothing is added afterwards.
void sums_finish(struct profile *profile);

#endif
