// The last moments of the runs, read from their newest segments only.
#ifndef DUNLIN_TOOLS_DUNLIN_SCRAPE_RECENT_H
#define DUNLIN_TOOLS_DUNLIN_SCRAPE_RECENT_H

#include "tools/dunlin/query/profile.h"
#include "tools/dunlin/scrape/choice.h"

// Whether each JVM that runs has written all up to this time, or has been given long enough.
bool recent_is_written(const struct roster *roster, uint64_t time_ns);

// Adds the samples in the profile's range. `unread` starts empty, and tells of a segment that
// cannot be read. That fails the profile only if no other could be.
enum status recent_add_samples(struct profile *profile, const struct roster *roster,
                               struct choice choice, struct read_error *unread);

// Adds the live objects of the JVMs that run at the end of the profile's range. If none does, those
// of the last one that ended in the five minutes before. False if none of them recorded any.
bool recent_add_live(struct profile *profile, const struct roster *roster, struct choice choice);

#endif
