// HotSpot's attach listener: a socket in the JVM's /tmp, which it opens when it gets SIGQUIT and
// finds a trigger file. That signal ends most other programs, and a JVM too early or under -Xrs.
#ifndef DUNLIN_TOOLS_DUNLIN_ATTACH_LISTENER_H
#define DUNLIN_TOOLS_DUNLIN_ATTACH_LISTENER_H

#include "tools/dunlin/live/jvms.h"
#include "tools/dunlin/live/target.h"

// A connection to this process's own listener, or -1.
int listener_connect(const struct process *process);

// Whether the process is a HotSpot JVM whose own thread stands ready to take SIGQUIT.
bool listener_can_be_started(const struct process *process, const struct jvm *jvm);

// Starts the listener and connects to it. Sends one signal at most, and none unless that is safe.
enum status listener_start(struct target *target, const struct jvm *jvm, int *connection);

// Has the JVM load the agent, and closes the connection. Gives the JVM's answer, which is empty if
// there was none in time. Free its bytes.
struct builder listener_load(int connection, const char *agent, const char *options);

#endif
