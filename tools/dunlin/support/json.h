// Conversions between our types and jansson's.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_JSON_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_JSON_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "agent/base/text.h"

// Bytes that are not UTF-8, as a path may hold, are escaped.
json_t *json_from_text(struct text text);
json_t *json_from_count(uint64_t count);

// Empty and 0 for NULL.
struct text json_to_text(const json_t *string);
uint64_t json_to_count(const json_t *integer);

static inline uint64_t count_at(const json_t *object, const char *key) {
  return json_to_count(json_object_get(object, key));
}

static inline struct text text_at(const json_t *object, const char *key) {
  return json_to_text(json_object_get(object, key));
}

// Writes ASCII only, so that no name can act on a terminal, and releases `value`.
void json_write(FILE *out, json_t *value, size_t flags);

// Makes jansson end the process when memory runs out, instead of dropping values.
void json_set_up(void);

#endif
