// Gets the agent into a running JVM.
#ifndef DUNLIN_TOOLS_DUNLIN_ATTACH_LOAD_H
#define DUNLIN_TOOLS_DUNLIN_ATTACH_LOAD_H

#include "tools/dunlin/live/target.h"

// Succeeds at once if the agent is there. Otherwise waits for a JVM that is still starting, and
// fails for a process that cannot be attached to. Does nothing to the process.
enum status load_prepare(struct target *target);

// Leaves the target connected. An agent that this loads is not recording yet.
enum status load_agent(struct target *target);

#endif
