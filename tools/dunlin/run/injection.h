// Gets the agent into every JVM that this process's descendants start.
#ifndef DUNLIN_TOOLS_DUNLIN_RUN_INJECTION_H
#define DUNLIN_TOOLS_DUNLIN_RUN_INJECTION_H

#include <limits.h>

#include "tools/dunlin/support/messages.h"

// The agent that belongs to this command.
enum status find_agent(char agent[PATH_MAX]);

// Finds the agent and adds it, with `option_list`, to JAVA_TOOL_OPTIONS.
enum status inject_agent(const char *option_list);

#endif
