#include "agent/spans/name_table.h"

// Two texts, and what struct methods needs to hold them.
enum { MEMORY_PER_PAIR = 2 * SPAN_TEXT_BYTES + 160 };

bool name_table_init(struct name_table *table, uint32_t limit) {
  if (table->names) return true;
  table->limit = limit;
  table->quota = (struct quota){.limit = (size_t)limit * MEMORY_PER_PAIR};
  table->names = methods_create(0, table->quota.limit, &table->quota);
  return table->names != NULL;
}

// A letter outside the BMP is two surrogates of three bytes each, and the second starts ED Bx.
static bool is_inside_character(const char *at, size_t left) {
  const unsigned char *bytes = (const unsigned char *)at;
  return (bytes[0] & 0xc0) == 0x80 || (left > 1 && bytes[0] == 0xed && bytes[1] >= 0xb0);
}

static struct text cut(struct text text) {
  if (text.size <= SPAN_TEXT_BYTES) return text;
  size_t size = SPAN_TEXT_BYTES;
  while (size > 0 && is_inside_character(text.bytes + size, text.size - size)) size--;
  return (struct text){text.bytes, size};
}

uint32_t name_table_add(struct name_table *table, struct name_pair pair) {
  struct method_names names = {.holder = cut(pair.key), .name = cut(pair.value)};
  uint32_t index = methods_add_up_to(table->names, &names, table->limit);
  return SPAN_OVERFLOW + index;
}

bool name_table_read(const struct name_table *table, uint32_t number, struct name_pair *pair) {
  struct method *row = table->names && number > SPAN_OVERFLOW
                           ? methods_at(table->names, number - SPAN_OVERFLOW)
                           : NULL;
  if (!row) return false;
  struct method_names names = method_names_of(row);
  *pair = (struct name_pair){names.holder, names.name};
  return true;
}
