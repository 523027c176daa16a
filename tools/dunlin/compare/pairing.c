#include "tools/dunlin/compare/pairing.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// Variances become whole numbers that add up to this, so that a tree can sum them like amounts.
static const double VARIANCE_STEPS = 0x1p62;

// The kinds of code are only guessed in a collapsed file, so they do not keep frames apart.
static enum frame_kind family_of(enum frame_kind kind) {
  return kind == FRAME_CLASS || kind == SYMBOL_GROUP ? kind : FRAME_JAVA;
}

uint32_t pairing_symbol(struct pairing *pairing, const struct symbol *symbol) {
  enum frame_kind family = family_of(symbol->kind);
  uint64_t key = XXH3_64bits_withSeed(symbol->name.bytes, symbol->name.size, family);
  uint32_t id;
  for (; (id = id_map_get(&pairing->by_name, key)) != 0; key++) {
    const struct symbol *known = &pairing->symbols.items[id];
    if (family_of(known->kind) == family && text_equal(known->name, symbol->name)) return id;
  }
  id = symbols_add(&pairing->symbols, symbol);
  map_put(&pairing->by_name, key, id);
  return id;
}

// A collapsed file does not say which library a function is in, so beside one none counts.
static struct symbol comparable(const struct sides *sides, struct symbol symbol) {
  bool has_file = sides->each[SIDE_A].query.is_of_file || sides->each[SIDE_B].query.is_of_file;
  bool is_native = symbol.kind >= FRAME_STUB && symbol.kind <= FRAME_NATIVE;
  if (!has_file || !is_native || sides->query.level == LEVEL_METHOD) return symbol;
  struct text name = text_of("(native code)");
  return (struct symbol){name, .function_size = name.size, .kind = FRAME_NATIVE};
}

static double interval_of(const struct profile *profile) {
  enum event_kind kind = kind_of(profile->query->event);
  if (profile->query->is_of_file) return 0;
  bool counts_samples = (kind == EVENT_CPU || kind == EVENT_WALL) && profile->query->value == 0;
  return counts_samples || kind == EVENT_LOCK || kind == EVENT_TIME
             ? 1
             : (double)profile->coverage.longest_interval;
}

static void add_side(struct pairing *pairing, const struct sides *sides, int side) {
  const struct profile *profile = &sides->each[side].profile;
  pairing->intervals[side] = interval_of(profile);
  double unit = 0;
  for (size_t i = 0; i < profile->variances.count; i++) unit += profile->variances.items[i];
  pairing->variance_units[side] = unit /= VARIANCE_STEPS;
  uint32_t *symbols = allocate(profile->symbols.count, sizeof *symbols);
  uint32_t *places = allocate(profile->tree.count, sizeof *places);
  places[TREE_ROOT] = pairing->group;
  for (uint32_t id = TREE_ROOT + 1; id < profile->tree.count; id++) {
    const struct node *node = &profile->tree.nodes[id];
    uint32_t place = places[id] = places[node->parent];
    if (node->symbol == 0 || profile_total(profile, id) == 0) continue;
    if (symbols[node->symbol] == 0) {
      struct symbol symbol = comparable(sides, *profile_symbol(profile, id));
      symbols[node->symbol] = pairing_symbol(pairing, &symbol);
    }
    bool folds = pairing->stacks.nodes[place].symbol == symbols[node->symbol] &&
                 profile->tree.nodes[node->parent].symbol != node->symbol;
    if (!folds || sides->query.level == LEVEL_METHOD) {
      place = places[id] = tree_child(&pairing->stacks, place, symbols[node->symbol]);
    }
    uint64_t *self = pairing->stacks.nodes[place].self;
    self[PAIRED_AMOUNT + side] += profile_self(profile, id);
    if (unit > 0)
      self[PAIRED_VARIANCE + side] += (uint64_t)ceil(variance_at(&profile->variances, id) / unit);
  }
  free(symbols);
  free(places);
}

// Each thread is trimmed below its own frame.
static void trim(struct pairing *pairing, const struct query *query) {
  struct tree trimmed = tree_create();
  const struct node *nodes = pairing->stacks.nodes;
  uint32_t group = tree_child(&trimmed, TREE_ROOT, 0);
  if (query->grouping == BY_NOTHING) {
    tree_trim(&pairing->stacks, pairing->group, query->frames, &trimmed, group);
  } else {
    for (uint32_t id = nodes[pairing->group].first_child; id != NO_NODE;
         id = nodes[id].next_sibling) {
      tree_trim(&pairing->stacks, id, query->frames, &trimmed,
                tree_child(&trimmed, group, nodes[id].symbol));
    }
  }
  for (size_t id = 0; id < trimmed.count; id++) {
    memset(trimmed.nodes[id].total, 0, sizeof trimmed.nodes[id].total);
  }
  tree_add_up(&trimmed);
  tree_link(&trimmed);
  tree_release(&pairing->stacks);
  pairing->stacks = trimmed;
}

struct pairing pairing_create(const struct sides *sides) {
  struct pairing pairing = {symbols_create(), tree_create(), .by_name = map_create()};
  pairing.group = tree_child(&pairing.stacks, TREE_ROOT, 0);
  for (int side = 0; side < SIDES; side++) add_side(&pairing, sides, side);
  tree_add_up(&pairing.stacks);
  tree_link(&pairing.stacks);
  if (sides->query.frames != 0) trim(&pairing, &sides->query);
  return pairing;
}

static double mean_weight(const struct pairing *pairing, const uint64_t values[ROW_VALUES],
                          int side) {
  if (values[PAIRED_AMOUNT + side] == 0) return 0;
  return (double)values[PAIRED_VARIANCE + side] * pairing->variance_units[side] /
         (double)values[PAIRED_AMOUNT + side];
}

double pairing_weight(const struct pairing *pairing, const uint64_t values[ROW_VALUES], int side) {
  if (values[PAIRED_AMOUNT + side] > 0) return mean_weight(pairing, values, side);
  const uint64_t *whole = pairing->stacks.nodes[TREE_ROOT].total;
  double theirs = mean_weight(pairing, values, !side), usual = mean_weight(pairing, whole, side);
  bool is_empty = whole[PAIRED_AMOUNT + side] == 0, is_exact = !is_empty && usual == 0;
  if (!is_exact && theirs > 0 && pairing->intervals[side] > 0 && pairing->intervals[!side] > 0) {
    return theirs * pairing->intervals[side] / pairing->intervals[!side];
  }
  return is_empty ? mean_weight(pairing, whole, !side) : usual;
}

void pairing_release(struct pairing *pairing) {
  symbols_release(&pairing->symbols);
  tree_release(&pairing->stacks);
  id_map_release(&pairing->by_name);
}
