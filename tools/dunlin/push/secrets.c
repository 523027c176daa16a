#include "tools/dunlin/push/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/base64.h"

enum {
  TELLING_BYTES = 6,  // a server may cut a secret short, or escape parts of it
  LONGEST_QUOTE = 400,
  LONGEST_STUDIED = 2 * LONGEST_QUOTE,
};

void secrets_add(struct secrets *secrets, struct text secret) {
  if (secret.size == 0) return;
  builder_add(&secrets->all, secret);
  builder_add(&secrets->all, (struct text){"", 1});
}

static void add_basic(struct secrets *secrets, struct text encoded) {
  struct builder pair = {0};
  base64_decode(&pair, encoded);
  const char *colon = strchr(builder_text(&pair).bytes, ':');
  if (colon != NULL) secrets_add(secrets, text_of(colon[1] != '\0' ? colon + 1 : pair.bytes));
  free(pair.bytes);
}

void secrets_add_header(struct secrets *secrets, struct text value) {
  if (word_take(&value, "Basic ")) {
    add_basic(secrets, word_trim(value));
  } else {
    word_take(&value, "Bearer ");
  }
  secrets_add(secrets, word_trim(value));
}

static bool is_alphanumeric_at(struct text text, size_t at) {
  return at < text.size && isalnum((unsigned char)text.bytes[at]);
}

// A very short secret is in many words by chance, so it counts only where it stands alone.
static void mark(struct text secret, struct text text, bool *is_secret) {
  size_t size = MIN(secret.size, TELLING_BYTES);
  for (size_t at = 0; at + size <= text.size; at++) {
    if (memmem(secret.bytes, secret.size, text.bytes + at, size) == NULL) continue;
    bool is_alone = !is_alphanumeric_at(text, at - 1) && !is_alphanumeric_at(text, at + size);
    if (size > 3 || is_alone) memset(is_secret + at, true, size);
  }
}

static bool is_space(char c) {
  return is_blank(c) || c == '\0';
}

void secrets_quote(const struct secrets *secrets, struct text text, struct builder *quote) {
  text = word_trim(text);
  text.size = MIN(text.size, LONGEST_STUDIED);
  bool is_secret[LONGEST_STUDIED] = {false};
  for (size_t at = 0; at < secrets->all.size; at += strlen(secrets->all.bytes + at) + 1) {
    mark(text_of(secrets->all.bytes + at), text, is_secret);
  }
  size_t shown = MIN(text.size, LONGEST_QUOTE);
  for (size_t start = 0, end; start < shown; start = end + 1) {
    bool is_hidden = false;
    for (end = start; end < text.size && (is_secret[end] || !is_space(text.bytes[end])); end++) {
      is_hidden |= is_secret[end];
    }
    if (end == start) continue;
    if (start > 0) builder_add_string(quote, " ");
    builder_add(quote, is_hidden ? text_of("[hidden]")
                                 : (struct text){text.bytes + start, MIN(end, shown) - start});
  }
  if (shown < text.size) builder_add_string(quote, "...");
}

void secrets_release(struct secrets *secrets) {
  free(secrets->all.bytes);
  *secrets = (struct secrets){0};
}
