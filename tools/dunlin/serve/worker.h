// A child process that writes one answer. Its time delays nobody, and its memory goes back.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_WORKER_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_WORKER_H

#include <stdio.h>
#include <sys/types.h>

#include "tools/dunlin/serve/connections.h"
#include "tools/dunlin/support/messages.h"

// How a worker ends, beside a `status`: it has written an answer, whose status is not 200.
enum { WORK_FOUND_NOTHING = 3, WORK_UNAVAILABLE };

struct worker {
  pid_t pid;             // 0 before it starts
  int answer, messages;  // files in memory
};

// Gives 0, or why it could not start. What `work` says becomes the error's text if it fails.
int worker_start(struct worker *worker, int (*work)(void *state, FILE *out), void *state);

// Sends what the worker left. `wait_status` is how it ended.
void worker_reply(const struct worker *worker, int wait_status, struct connection *connection,
                  const char *type);

// Once it has been reaped, or to kill it. Someone else must reap it then.
void worker_release(struct worker *worker, bool is_running);

#endif
