// Waits while a timed recording runs. The agent keeps the time, so leaving early changes nothing.
#ifndef DUNLIN_TOOLS_DUNLIN_ATTACH_WATCH_H
#define DUNLIN_TOOLS_DUNLIN_ATTACH_WATCH_H

#include "tools/dunlin/live/target.h"

// Returns when the time is up and all of it is on disk, or the JVM has ended; false if interrupted.
bool watch_until_expiry(struct target *target, int64_t duration_ns);

#endif
