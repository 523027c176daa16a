// Samples the time that a virtual thread spends unmounted inside a span. No tick can see it then,
// so it takes its own stack as it resumes, which is still the one that it waited with.
//
// Each carrier writes to its own frame table, inside the gate. These are for the background thread.
#ifndef DUNLIN_AGENT_WALL_RESUMPTIONS_H
#define DUNLIN_AGENT_WALL_RESUMPTIONS_H

#include "agent/source/source.h"

// The setting lasts for the run.
void resumptions_start(const struct source_setting *for_run);
void resumptions_stop(void);

// False when it must be tried again.
bool resumptions_record(struct thread *carrier);

#endif
