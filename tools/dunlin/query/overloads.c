#include "tools/dunlin/query/overloads.h"

#include <stdlib.h>

#include "tools/dunlin/query/naming.h"

// The first descriptor that was seen with a name, and whether another followed.
struct namesakes {
  struct text descriptor;
  bool differ;
};

typedef void speller(struct builder *name, struct text descriptor);

static void add_whole_descriptor(struct builder *name, struct text descriptor) {
  add_parameters(name, descriptor);
  add_result(name, descriptor);
}

static void respell(struct symbols *symbols, uint32_t id, speller *spell) {
  const struct symbol *symbol = &symbols->items[id];
  struct builder name = {0};
  builder_add(&name, (struct text){symbol->name.bytes, symbol->method_size});
  spell(&name, symbol->descriptor);
  size_t function_size = name.size;
  builder_add(&name, (struct text){symbol->name.bytes + symbol->function_size,
                                   symbol->name.size - symbol->function_size});
  symbols_rename(symbols, id, builder_text(&name), function_size);
  free(name.bytes);
}

// With `unless_spelled`, a name that has its parameters already stays.
static void respell_namesakes(struct symbols *symbols, speller *spell, bool unless_spelled) {
  struct symbols names = symbols_create();
  uint32_t *name_ids = allocate(symbols->count, sizeof *name_ids);
  struct namesakes *namesakes = allocate(symbols->count, sizeof *namesakes);
  for (uint32_t id = 1; id < symbols->count; id++) {
    const struct symbol *symbol = &symbols->items[id];
    if (symbol->descriptor.size == 0) continue;
    if (unless_spelled && symbol->function_size > symbol->method_size) continue;
    name_ids[id] =
        symbols_add(&names, &(struct symbol){.name = {symbol->name.bytes, symbol->function_size}});
    struct namesakes *known = &namesakes[name_ids[id]];
    if (known->descriptor.size == 0) known->descriptor = symbol->descriptor;
    known->differ |= !text_equal(known->descriptor, symbol->descriptor);
  }
  for (uint32_t id = 1; id < symbols->count; id++) {
    if (namesakes[name_ids[id]].differ) respell(symbols, id, spell);
  }
  free(namesakes);
  free(name_ids);
  symbols_release(&names);
}

void overloads_tell_apart(struct symbols *symbols) {
  respell_namesakes(symbols, add_short_parameters, true);
  respell_namesakes(symbols, add_whole_descriptor, false);
}
