#include "tools/dunlin/serve/token.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/base64.h"

static const char VARIABLE[] = "DUNLIN_TOKEN";

const char *token_parse(struct text saved, struct token *token) {
  word_take(&saved, "\xEF\xBB\xBF");
  struct text text = word_trim(saved);
  if (text.size == 0) return "is empty";
  if (text.size > MOST_TOKEN_BYTES) return "is longer than 4,096 bytes";
  for (size_t i = 0; i < text.size; i++) {
    if ((unsigned char)text.bytes[i] < ' ') return "is not one line of UTF-8 text";
  }
  *token = (struct token){.size = text.size};
  memcpy(token->bytes, text.bytes, text.size);
  return NULL;
}

// The path is not shown when it cannot be read: it may be the token itself, given by mistake.
static enum status load_file(const char *path, struct token *token) {
  char saved[2 * MOST_TOKEN_BYTES];
  FILE *file = fopen(path, "re");
  if (file == NULL) return FAIL("cannot read the file of --token-file: %s", strerror(errno));
  size_t size = fread(saved, 1, sizeof saved, file);
  int error = ferror(file) ? errno : 0;
  fclose(file);
  if (error != 0) return FAIL("cannot read the file of --token-file: %s", strerror(error));
  const char *fault = token_parse((struct text){saved, size}, token);
  return fault == NULL ? STATUS_DONE : BAD_USAGE("the token in %s %s", path, fault);
}

enum status token_load(const char *path, struct token *token) {
  char *value = getenv(VARIABLE);
  const char *fault = value == NULL ? NULL : token_parse(text_of(value), token);
  // `ps e` shows the environment.
  if (value != NULL) explicit_bzero(value, strlen(value));
  if (path != NULL) return load_file(path, token);
  return fault == NULL ? STATUS_DONE : BAD_USAGE("the token in %s %s", VARIABLE, fault);
}

static bool is_token(const struct token *token, struct text shown) {
  if (shown.size > MOST_TOKEN_BYTES) return false;
  volatile size_t difference = shown.size ^ token->size;
  for (size_t i = 0; i < shown.size; i++) {
    difference |= (unsigned char)(shown.bytes[i] ^ token->bytes[i]);
  }
  return difference == 0;
}

static bool is_password(const struct token *token, struct text credentials) {
  struct builder pair = {0};
  bool is_right = false;
  if (base64_decode(&pair, credentials)) {
    const char *colon = strchr(builder_text(&pair).bytes, ':');
    is_right = colon != NULL &&
               is_token(token, (struct text){colon + 1, pair.bytes + pair.size - colon - 1});
  }
  free(pair.bytes);
  return is_right;
}

bool token_is_shown(const struct token *token, const char *authorization) {
  if (authorization == NULL) return false;
  struct text rest = word_trim(text_of(authorization));
  if (word_take(&rest, "Bearer ")) return is_token(token, word_trim(rest));
  return word_take(&rest, "Basic ") && is_password(token, word_trim(rest));
}
