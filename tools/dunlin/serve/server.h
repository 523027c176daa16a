// Listens, and answers until a signal ends it.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_SERVER_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_SERVER_H

#include "tools/dunlin/query/scope.h"
#include "tools/dunlin/serve/address.h"
#include "tools/dunlin/serve/guard.h"

struct server_settings {
  struct scope served;
  struct address address;
  struct guard guard;
  bool allows_anonymous;
};

enum status server_run(struct server_settings *settings);

#endif
