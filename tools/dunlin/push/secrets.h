// What must not show in a message, even when a server says it back.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_SECRETS_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_SECRETS_H

#include "tools/dunlin/support/memory.h"

// Start from zero.
struct secrets {
  struct builder all;  // a NUL after each
};

void secrets_add(struct secrets *secrets, struct text secret);

// A header's value, less a scheme such as `Bearer`. A `Basic` one's password is added too.
void secrets_add_header(struct secrets *secrets, struct text value);

// Adds the start of someone else's text, on one line. Each word that has a secret, or six bytes of
// one in a row, becomes `[hidden]`.
void secrets_quote(const struct secrets *secrets, struct text text, struct builder *quote);

void secrets_release(struct secrets *secrets);

#endif
