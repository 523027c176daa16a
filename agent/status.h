// What the recording says about the run itself: who it is, what it costs and what it lost.
#ifndef DUNLIN_AGENT_STATUS_H
#define DUNLIN_AGENT_STATUS_H

#include "agent/options/options.h"
#include "agent/threads/thread.h"

// On a Java thread, before the background thread runs.
void status_describe_run(const struct options *options, uint32_t depth);

// The rest is for the background thread.
void status_take_counts(struct thread *thread);
void status_publish(size_t memory_in_use);

#endif
