// The release that the agent and the command belong to.
#ifndef DUNLIN_AGENT_OPTIONS_VERSION_H
#define DUNLIN_AGENT_OPTIONS_VERSION_H

#define DUNLIN_VERSION "0.1.0"

#endif
