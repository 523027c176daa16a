// A request's own headers, as users write them. No fault quotes them.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_HEADERS_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_HEADERS_H

#include "tools/dunlin/push/secrets.h"

// Start from zero.
struct headers {
  char **lines;  // `Name: value`
  size_t count;
  size_t capacity;
};

// Each of these replaces earlier headers of the same name, and gives NULL or what is wrong.
const char *headers_set(struct headers *headers, struct text name, struct text value);

// `Name: value` or `Name=value` on each line. `number` is that of the line at fault, from 1.
const char *headers_add_lines(struct headers *headers, struct text text, size_t *number);

// OpenTelemetry's `name=value,name=value`, with %XX in the values.
const char *headers_add_pairs(struct headers *headers, struct text text, size_t *number);

// NULL when absent.
const char *headers_find(const struct headers *headers, const char *name);

void headers_add_secrets(const struct headers *headers, struct secrets *secrets);

void headers_release(struct headers *headers);

#endif
