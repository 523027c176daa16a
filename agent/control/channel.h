// The agent's end of the channel that the command controls it through.
//
// It is a sealed memory file, which a client opens as /proc/PID/fd/N. So the kernel admits only the
// JVM's own user and root, it works across namespaces, and it leaves nothing behind.
#ifndef DUNLIN_AGENT_CONTROL_CHANNEL_H
#define DUNLIN_AGENT_CONTROL_CHANNEL_H

#include <stdbool.h>

#include "agent/control/request.h"
#include "agent/os/doorbell.h"

// All of these are for one thread, and none ever waits for a client.

// False when the system refuses.
bool channel_open(void);

// Clients ring it, and so may the agent's own threads and handlers. Works even if opening failed.
struct doorbell *channel_doorbell(void);

// The next whole request, if there is one. Each must be answered before the next is received.
bool channel_receive(struct request *request);

// A reply is a list of facts. What does not fit is left out.
void channel_add_fact(const char *key, const char *value);
void channel_send_reply(void);

// For the child of a fork. Async-signal-safe.
void channel_close_in_child(void);

#endif
