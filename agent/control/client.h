// The command's end of the control channel. A client is for one thread; there may be many clients.
#ifndef DUNLIN_AGENT_CONTROL_CLIENT_H
#define DUNLIN_AGENT_CONTROL_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/control/protocol.h"

// What /proc/PID/fd/N of a channel links to.
#define CHANNEL_LINK "/memfd:" CHANNEL_NAME " (deleted)"

struct client {
  struct channel_memory *shared;
  bool (*keep_waiting)(void *context);  // optional: ends a wait before its deadline
  void *context;
};

struct reply {
  size_t size;
  char bytes[MESSAGE_SIZE];
};

struct reply_fact {
  const char *key;
  const char *value;
};

enum client_outcome {
  CLIENT_ANSWERED,
  CLIENT_WITHDRAWN,     // the agent has not seen the request, and never will
  CLIENT_UNANSWERED,    // the agent may have acted on it
  CLIENT_INCOMPATIBLE,  // the agent speaks another version
};

// False when `file` is no channel. The caller may close it afterwards.
bool client_open(struct client *client, int file);
void client_close(struct client *client);

// Waits until the monotonic deadline at most.
enum client_outcome client_ask(struct client *client, const struct request *request,
                               int64_t deadline, struct reply *reply);

// Steps to the next fact; begin with a zeroed one. False at the end.
bool reply_next(const struct reply *reply, struct reply_fact *fact);

// NULL when there is no such fact.
const char *reply_find(const struct reply *reply, const char *key);

#endif
