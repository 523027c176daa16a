#include "tools/dunlin/scrape/piles.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// With its place in the map, and the spare room of both.
enum { PILE_BYTES = 96, SYMBOL_BYTES = 256 };

// The first is the root.
struct pile {
  uint32_t parent;
  uint32_t symbol;
  uint64_t self[PILE_VALUES];
  uint64_t overflow[PILE_VALUES];  // of the callees that found no room
};

struct position {
  uint32_t pile;
  bool has_overflowed;
};

static uint32_t add_pile(struct piles *piles, uint32_t parent, uint32_t symbol) {
  piles->items = reserve(piles->items, &piles->capacity, piles->count + 1, sizeof *piles->items);
  piles->items[piles->count] = (struct pile){.parent = parent, .symbol = symbol};
  return (uint32_t)piles->count++;
}

struct piles piles_create(size_t *room) {
  struct piles piles = {.symbols = symbols_create(), .by_call = map_create()};
  piles.room = room;
  add_pile(&piles, 0, 0);
  return piles;
}

void piles_release(struct piles *piles) {
  *piles->room += piles->taken;
  symbols_release(&piles->symbols);
  id_map_release(&piles->by_call);
  free(piles->items);
}

static struct position descend(struct piles *piles, struct position from,
                               const struct symbol *symbol) {
  if (from.has_overflowed) return from;
  uint64_t key = XXH3_64bits_withSeed(symbol->name.bytes, symbol->name.size, from.pile);
  uint32_t pile = id_map_get(&piles->by_call, key);
  if (pile != 0) return (struct position){.pile = pile};
  size_t name_bytes = SYMBOL_BYTES + symbol->name.size + symbol->file.size;
  if (*piles->room < PILE_BYTES + name_bytes) return (struct position){from.pile, true};
  size_t known_names = piles->symbols.count;
  pile = add_pile(piles, from.pile, symbols_add(&piles->symbols, symbol));
  map_put(&piles->by_call, key, pile);
  size_t bytes = PILE_BYTES + (piles->symbols.count > known_names ? name_bytes : 0);
  *piles->room -= bytes;
  piles->taken += bytes;
  return (struct position){.pile = pile};
}

static void add_values(uint64_t to[PILE_VALUES], const uint64_t values[PILE_VALUES]) {
  for (int i = 0; i < PILE_VALUES; i++) to[i] += values[i];
}

static void add_at(struct piles *piles, struct position at, const uint64_t values[PILE_VALUES]) {
  struct pile *pile = &piles->items[at.pile];
  add_values(at.has_overflowed ? pile->overflow : pile->self, values);
}

void piles_add(struct piles *piles, const struct profile *profile, uint64_t sum[PILE_VALUES]) {
  const struct tree *tree = &profile->tree;
  struct position *positions = allocate(tree->count, sizeof *positions);
  for (uint32_t id = TREE_ROOT + 1; id < tree->count; id++) {
    const struct node *node = &tree->nodes[id];
    if (node->parent == TREE_ROOT) continue;
    positions[id] = descend(piles, positions[node->parent], profile_symbol(profile, id));
    add_at(piles, positions[id], node->self);
    add_values(sum, node->self);
  }
  free(positions);
}

static struct symbol mark_named(const char *name) {
  return (struct symbol){.name = text_of(name), .function_size = strlen(name), .kind = FRAME_MARK};
}

void piles_add_mark(struct piles *piles, const char *mark, const uint64_t values[PILE_VALUES]) {
  struct symbol symbol = mark_named(mark);
  add_at(piles, descend(piles, (struct position){0}, &symbol), values);
}

void piles_copy(const struct piles *piles, struct profile *profile) {
  struct tree *tree = &profile->tree;
  struct symbol mark = mark_named("[overflow]");
  uint32_t overflow = symbols_add(&profile->symbols, &mark);
  uint32_t *symbols = allocate(piles->symbols.count, sizeof *symbols);
  for (size_t id = 1; id < piles->symbols.count; id++) {
    symbols[id] = symbols_add(&profile->symbols, &piles->symbols.items[id]);
  }
  uint32_t *nodes = allocate(piles->count, sizeof *nodes);
  for (size_t id = 0; id < piles->count; id++) {
    const struct pile *pile = &piles->items[id];
    nodes[id] = tree_child(tree, id == 0 ? TREE_ROOT : nodes[pile->parent], symbols[pile->symbol]);
    add_values(tree->nodes[nodes[id]].self, pile->self);
    if ((pile->overflow[0] | pile->overflow[1]) == 0) continue;
    uint32_t rest = tree_child(tree, nodes[id], overflow);
    add_values(tree->nodes[rest].self, pile->overflow);
  }
  free(nodes);
  free(symbols);
}
