// What each path answers. No part of a request ever names a file.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_ROUTES_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_ROUTES_H

#include "tools/dunlin/serve/guard.h"
#include "tools/dunlin/serve/tasks.h"

struct routes {
  const struct guard *guard;
  const struct follower *follower;
  struct tasks *tasks;
};

// A request_handler, whose state is the routes.
void routes_handle(void *state, struct connection *connection);

#endif
