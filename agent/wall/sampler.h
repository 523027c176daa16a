// The thread that ticks. It is not attached to the JVM and writes no file, so neither a safepoint
// nor a slow disk holds it up.
//
// Invariants: it touches the run's memory only inside the gate. From sampler_start until
// sampler_stop has returned true, the crowd and the rows are its own. Progress: it waits for
// nothing but its next tick. Callers: the background thread, but for the two that wake it.
#ifndef DUNLIN_AGENT_WALL_SAMPLER_H
#define DUNLIN_AGENT_WALL_SAMPLER_H

#include "agent/source/source.h"

// Pays from `memory`, which the caller gives back afterwards. Gives NULL, or what is lacking.
const char *sampler_start(const struct source_setting *setting, struct quota *memory);

// False when it is still running at the deadline. Otherwise every thread that it watched has been
// recorded up to `*end`, and all is freed.
bool sampler_stop(int64_t deadline, int64_t *end);

// Any thread: for news that should not wait for a tick, and for a new span.
void sampler_wake(void);
void sampler_wake_if_dozing(void);

#endif
