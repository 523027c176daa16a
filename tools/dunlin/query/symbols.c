#include "tools/dunlin/query/symbols.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/support/memory.h"

struct symbols symbols_create(void) {
  struct symbols symbols = {.count = 1, .by_hash = map_create()};
  symbols.items = reserve(NULL, &symbols.capacity, 1, sizeof *symbols.items);
  symbols.items[0] = (struct symbol){.name = text_of(""), .file = text_of("")};
  return symbols;
}

static struct text copy_of(struct text text) {
  char *bytes = allocate(text.size + 1, 1);
  if (text.size > 0) memcpy(bytes, text.bytes, text.size);
  return (struct text){bytes, text.size};
}

uint32_t symbols_add(struct symbols *symbols, const struct symbol *symbol) {
  uint64_t key = XXH3_64bits(symbol->name.bytes, symbol->name.size) + symbol->kind;
  if (symbol->descriptor.size > 0) {
    key = XXH3_64bits_withSeed(symbol->descriptor.bytes, symbol->descriptor.size, key);
  }
  for (uint32_t id; (id = id_map_get(&symbols->by_hash, key)) != 0; key++) {
    const struct symbol *known = &symbols->items[id];
    if (known->kind == symbol->kind && text_equal(known->name, symbol->name) &&
        text_equal(known->descriptor, symbol->descriptor)) {
      return id;
    }
  }
  uint32_t id = (uint32_t)symbols->count++;
  symbols->items = reserve(symbols->items, &symbols->capacity, id + 1, sizeof *symbols->items);
  symbols->items[id] = *symbol;
  symbols->items[id].name = copy_of(symbol->name);
  symbols->items[id].file = copy_of(symbol->file);
  symbols->items[id].descriptor = copy_of(symbol->descriptor);
  map_put(&symbols->by_hash, key, id);
  return id;
}

void symbols_rename(struct symbols *symbols, uint32_t id, struct text name, size_t function_size) {
  free((char *)symbols->items[id].name.bytes);
  symbols->items[id].name = copy_of(name);
  symbols->items[id].function_size = function_size;
}

void symbols_release(struct symbols *symbols) {
  for (size_t id = 1; id < symbols->count; id++) {
    free((char *)symbols->items[id].name.bytes);
    free((char *)symbols->items[id].file.bytes);
    free((char *)symbols->items[id].descriptor.bytes);
  }
  free(symbols->items);
  id_map_release(&symbols->by_hash);
}
