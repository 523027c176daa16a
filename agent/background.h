// The agent's one thread. It answers requests, collects from the sources a few times a second, and
// appends to the recording every second.
//
// Invariant: once it runs, only this thread starts, changes and ends runs.
// Progress: it may block on the disk or in the JVM. No other thread waits for it, except
// background_finish, for a bounded time.
#ifndef DUNLIN_AGENT_BACKGROUND_H
#define DUNLIN_AGENT_BACKGROUND_H

#include <stdbool.h>
#include <stddef.h>

bool background_start(size_t native_memory);

// Any thread. Ends the recording, and returns when it is written or has taken too long.
void background_finish(void);

#endif
