#include "tools/dunlin/page/columns.h"

enum { LONGEST_VARINT = 10 };

void column_add(struct column *column, uint64_t number) {
  struct builder *out = column->bytes;
  uint64_t change = column->kind == COLUMN_RISING_IDS ? number - column->last : number;
  uint64_t zigzag = change << 1 ^ -(change >> 63);
  if (out->size + LONGEST_VARINT > out->capacity) {
    out->bytes = reserve(out->bytes, &out->capacity, out->size + LONGEST_VARINT, 1);
  }
  for (; zigzag >= 0x80; zigzag >>= 7) out->bytes[out->size++] = (char)(zigzag | 0x80);
  out->bytes[out->size++] = (char)zigzag;
  column->last = number;
  column->count++;
}

json_t *column_describe(const struct column *column) {
  return json_pack("{ss so so sb}", "$column", column->kind == COLUMN_AMOUNTS ? "f64" : "u32", "at",
                   json_from_count(column->start), "count", json_from_count(column->count), "rises",
                   column->kind == COLUMN_RISING_IDS);
}
