// Which requests may be answered.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_GUARD_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_GUARD_H

#include "tools/dunlin/query/pattern.h"
#include "tools/dunlin/serve/connections.h"
#include "tools/dunlin/serve/token.h"

struct guard {
  struct token token;
  bool checks_host;       // against DNS rebinding
  struct patterns hosts;  // allowed beside loopback
};

// Each sends the refusal, and gives false, unless the request passes.
bool guard_check_form(const struct guard *guard, struct connection *connection);
bool guard_check_token(const struct guard *guard, struct connection *connection);

#endif
