// Gets the agent into every JVM that this process's descendants start.
#ifndef DUNLIN_TOOLS_DUNLIN_RUN_INJECTION_H
#define DUNLIN_TOOLS_DUNLIN_RUN_INJECTION_H

#include <limits.h>

#include "tools/dunlin/support/memory.h"
#include "tools/dunlin/support/messages.h"

// The agent that belongs to this command.
enum status find_agent(char agent[PATH_MAX]);

// Adds the JVM flag that loads that agent, quoted for JAVA_TOOL_OPTIONS.
enum status add_agent_flag(struct builder *flags, const char *option_list);

// Adds JVM flags to that variable.
void inject_flags(const char *flags);

// Both steps in one.
enum status inject_agent(const char *option_list);

#endif
