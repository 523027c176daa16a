#include "tools/dunlin/formats/jfr_encoding.h"

#include <stdlib.h>

#include "tools/dunlin/support/printable.h"

enum { LONGEST_NUMBER = 9, STRING_IN_UTF8 = 3 };

// LEB128, except that a ninth byte has eight bits.
static size_t spell(uint64_t number, char digits[LONGEST_NUMBER]) {
  size_t size = 0;
  for (; number > 0x7f && size < LONGEST_NUMBER - 1; number >>= 7) {
    digits[size++] = (char)(number | 0x80);
  }
  digits[size++] = (char)number;
  return size;
}

static size_t size_of(uint64_t number) {
  char digits[LONGEST_NUMBER];
  return spell(number, digits);
}

void jfr_put_numbers(struct builder *bytes, const uint64_t *numbers, size_t count) {
  bytes->bytes = reserve(bytes->bytes, &bytes->capacity, bytes->size + count * LONGEST_NUMBER, 1);
  for (size_t i = 0; i < count; i++) bytes->size += spell(numbers[i], bytes->bytes + bytes->size);
}

void jfr_put_number(struct builder *bytes, uint64_t number) {
  jfr_put_numbers(bytes, &number, 1);
}

// Also when it is empty, since async-profiler's converter knows no other form of a symbol.
void jfr_put_text(struct builder *bytes, struct text text) {
  struct builder safe = {0};
  printable_add(&safe, text, "");
  JFR_PUT(bytes, STRING_IN_UTF8, safe.size);
  builder_add(bytes, builder_text(&safe));
  free(safe.bytes);
}

// The size counts its own bytes.
void jfr_put_record(struct builder *bytes, uint32_t type, struct text fields) {
  size_t rest = size_of(type) + fields.size;
  JFR_PUT(bytes, rest + size_of(rest + size_of(rest)), type);
  builder_add(bytes, fields);
}
