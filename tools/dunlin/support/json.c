#include "tools/dunlin/support/json.h"

#include <stdlib.h>

#include "tools/dunlin/support/printable.h"

json_t *json_from_text(struct text text) {
  json_t *string = json_stringn(text.size > 0 ? text.bytes : "", text.size);
  if (string != NULL) return string;
  struct builder escaped = {0};
  printable_add(&escaped, text, "");
  string = json_stringn(escaped.bytes, escaped.size);
  free(escaped.bytes);
  return string;
}

json_t *json_from_count(uint64_t count) {
  return json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count);
}

struct text json_to_text(const json_t *string) {
  if (!json_is_string(string)) return text_of("");
  return (struct text){json_string_value(string), json_string_length(string)};
}

uint64_t json_to_count(const json_t *integer) {
  return (uint64_t)json_integer_value(integer);
}

void json_write(FILE *out, json_t *value, size_t flags) {
  json_dumpf(value, out, flags | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
  json_decref(value);
}

static void *allocate_bytes(size_t size) {
  return allocate(size, 1);
}

void json_set_up(void) {
  json_set_alloc_funcs(allocate_bytes, free);
}
