// The secret that clients must show. No message holds any part of it.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_TOKEN_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

#include "agent/base/text.h"
#include "tools/dunlin/support/messages.h"

enum { MOST_TOKEN_BYTES = 4096 };

struct token {
  char bytes[MOST_TOKEN_BYTES];  // zero after `size`
  size_t size;                   // 0: there is none
};

// Takes it as editors save it. Gives NULL, or what is wrong with it.
const char *token_parse(struct text saved, struct token *token);

// From the file if there is one, else from DUNLIN_TOKEN if that is set.
enum status token_load(const char *path, struct token *token);

// Whether an Authorization header, which may be NULL, has it as a bearer's token or as the password
// of any user. The time that takes tells nothing of the token.
bool token_is_shown(const struct token *token, const char *authorization);

#endif
