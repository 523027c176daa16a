// A process that the user has named, and the agent in it. Each failure is explained to the user.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_TARGET_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_TARGET_H

#include "agent/control/client.h"
#include "tools/dunlin/live/process.h"
#include "tools/dunlin/support/messages.h"

struct target {
  struct process process;
  struct client client;
};

// The folder that the JVM with this pid, as typed, is recording to, as seen from here.
enum status target_find_recording(const char *pid, char folder[PATH_MAX]);

// Fails unless it is a running process that this user may control. Close it whatever the result.
enum status target_open(struct target *target, const char *pid);
void target_close(struct target *target);

// Fails if the process has ended or is stopped.
enum status target_check_running(struct target *target);

// Looks for the agent's channel, in silence.
bool target_connect(struct target *target);

// The same, but fails unless it is there.
enum status target_require_agent(struct target *target);

// Fails unless the agent has carried out the request. Waits for classes to be rewritten.
enum status target_ask(struct target *target, const struct request *request, struct reply *reply);
enum status target_ask_status(struct target *target, struct reply *reply);

bool reply_is_recording(const struct reply *reply);

// In the JVM's namespace. NULL unless it is recording.
const char *reply_folder(const struct reply *reply);

// Empty when absent.
const char *reply_text(const struct reply *reply, const char *key);

#endif
