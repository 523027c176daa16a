#include "tools/dunlin/push/headers.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "agent/options/words.h"

enum { MOST_HEADERS = 100 };

static size_t place_of(const struct headers *headers, struct text name) {
  size_t i = 0;
  while (i < headers->count && (strncasecmp(headers->lines[i], name.bytes, name.size) != 0 ||
                                headers->lines[i][name.size] != ':')) {
    i++;
  }
  return i;
}

static const char *value_of(const char *line) {
  return strchr(line, ':') + strlen(": ");
}

static bool is_among(char c, const char *characters) {
  return c != '\0' && strchr(characters, c) != NULL;
}

static const char *check_name(struct text name) {
  static const char *const reserved[] = {"Content-Type", "Content-Length", "Content-Encoding",
                                         "Transfer-Encoding"};
  if (name.size == 0) return "the header has no name";
  for (size_t i = 0; i < name.size; i++) {
    char c = name.bytes[i];
    if (!isalnum((unsigned char)c) && !is_among(c, "!#$%&'*+-.^_`|~")) {
      return "a header's name may have only letters, digits, - and the like";
    }
  }
  for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++) {
    if (word_is(name, reserved[i])) return "push sets the headers that describe the body itself";
  }
  return NULL;
}

static const char *check_value(struct text value) {
  if (value.size == 0) return "the header has no value";
  for (size_t i = 0; i < value.size; i++) {
    if (iscntrl((unsigned char)value.bytes[i]) && value.bytes[i] != '\t') {
      return "it must be one line, without control characters";
    }
  }
  return NULL;
}

const char *headers_set(struct headers *headers, struct text name, struct text value) {
  name = word_trim(name);
  value = word_trim(value);
  const char *fault = check_name(name);
  if (fault == NULL) fault = check_value(value);
  if (fault != NULL) return fault;
  size_t place = place_of(headers, name);
  if (place == MOST_HEADERS) return "there may be 100 headers at most";
  if (place == headers->count) {
    headers->lines = reserve(headers->lines, &headers->capacity, ++headers->count, sizeof(char *));
  } else {
    free(headers->lines[place]);
  }
  struct builder line = {0};
  builder_format(&line, "%.*s: %.*s", (int)name.size, name.bytes, (int)value.size, value.bytes);
  builder_text(&line);
  headers->lines[place] = line.bytes;
  return NULL;
}

// Takes what comes before the first of the separators off `rest`, and the separator too.
static struct text take_until(struct text *rest, const char *separators, bool *is_found) {
  size_t size = 0;
  while (size < rest->size && !is_among(rest->bytes[size], separators)) size++;
  struct text taken = {rest->bytes, size};
  *is_found = size < rest->size;
  *rest = (struct text){rest->bytes + size + *is_found, rest->size - size - *is_found};
  return taken;
}

const char *headers_add_lines(struct headers *headers, struct text text, size_t *number) {
  for (*number = 1; text.size > 0; ++*number) {
    bool is_found;
    struct text line = word_trim(take_until(&text, "\n", &is_found));
    if (line.size == 0 || line.bytes[0] == '#') continue;
    struct text name = take_until(&line, ":=", &is_found);
    const char *fault = is_found ? headers_set(headers, name, line) : "expected NAME: VALUE";
    if (fault != NULL) return fault;
  }
  return NULL;
}

static void percent_decode(struct builder *decoded, struct text text) {
  for (size_t i = 0; i < text.size; i++) {
    char c = text.bytes[i];
    if (c == '%' && i + 2 < text.size && isxdigit((unsigned char)text.bytes[i + 1]) &&
        isxdigit((unsigned char)text.bytes[i + 2])) {
      c = (char)strtol((char[]){text.bytes[i + 1], text.bytes[i + 2], '\0'}, NULL, 16);
      i += 2;
    }
    builder_add(decoded, (struct text){&c, 1});
  }
}

const char *headers_add_pairs(struct headers *headers, struct text text, size_t *number) {
  for (*number = 1; text.size > 0; ++*number) {
    bool is_found;
    struct text pair = word_trim(take_until(&text, ",", &is_found));
    if (pair.size == 0) continue;
    struct text name = take_until(&pair, "=", &is_found);
    if (!is_found) return "expected NAME=VALUE";
    struct builder value = {0};
    percent_decode(&value, pair);
    const char *fault = headers_set(headers, name, builder_text(&value));
    free(value.bytes);
    if (fault != NULL) return fault;
  }
  return NULL;
}

const char *headers_find(const struct headers *headers, const char *name) {
  size_t place = place_of(headers, text_of(name));
  return place < headers->count ? value_of(headers->lines[place]) : NULL;
}

void headers_add_secrets(const struct headers *headers, struct secrets *secrets) {
  for (size_t i = 0; i < headers->count; i++) {
    secrets_add_header(secrets, text_of(value_of(headers->lines[i])));
  }
}

void headers_release(struct headers *headers) {
  for (size_t i = 0; i < headers->count; i++) free(headers->lines[i]);
  free(headers->lines);
  *headers = (struct headers){0};
}
