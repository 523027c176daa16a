// The agent's one thread. It collects from the sources a few times a second, and appends to the
// recording every second.
//
// Invariant: once it runs, only this thread touches the aggregator and the recorder.
// Progress: it may block on the disk or in the JVM. No other thread waits for it, except
// background_finish, for a bounded time.
#ifndef DUNLIN_AGENT_BACKGROUND_H
#define DUNLIN_AGENT_BACKGROUND_H

#include "agent/source/source.h"

bool background_start(const struct source_setting *setting, size_t native_memory);

// Any thread. Ends the recording, and returns when it is written or has taken too long.
void background_finish(void);

#endif
