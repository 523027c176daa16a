// A tree of symbols with values. The root's children are groups (one, unless --by is given), and
// frames hang below those. Stacks may be very deep, so nothing here recurses.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_TREE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_TREE_H

#include "agent/base/id_map.h"
#include "tools/dunlin/query/events.h"

enum { TREE_ROOT = 0, NO_NODE = 0 };

struct symbols;

struct node {
  uint32_t parent;  // less than the node's own id
  uint32_t symbol;
  uint32_t eldest;       // the first child added
  uint32_t first_child;  // these two are set by tree_link
  uint32_t next_sibling;
  uint32_t scratch;  // for the reducer that made the node
  uint64_t self[ROW_VALUES];
  uint64_t total[ROW_VALUES];
};

struct tree {
  struct node *nodes;  // adding a node may move them
  size_t count;
  size_t capacity;
  struct id_map children;
  const struct symbols *symbols;  // of stacks, for the reducers that go by names
};

struct tree tree_create(void);
void tree_clear(struct tree *tree);
void tree_release(struct tree *tree);

// Finds or adds.
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t symbol);

static inline void values_add(uint64_t to[ROW_VALUES], const uint64_t values[ROW_VALUES]) {
  for (int i = 0; i < ROW_VALUES; i++) to[i] += values[i];
}

static inline bool values_any(const uint64_t values[ROW_VALUES]) {
  uint64_t any = 0;
  for (int i = 0; i < ROW_VALUES; i++) any |= values[i];
  return any != 0;
}

// Makes the totals from the self values. Call it once.
void tree_add_up(struct tree *tree);

// Links each node that has a total to its parent and siblings, in no special order.
void tree_link(struct tree *tree);

// Visits the linked nodes below `top`, each before its children. Set `tree` and `top`, zero the
// rest.
struct walk {
  const struct tree *tree;
  uint32_t top;
  uint32_t node;
  uint32_t depth;  // 1 for a child of `top`
};

bool walk_next(struct walk *walk);

// Adds what a view needs of one group of linked `stacks` below `into`, a group of `result`. It
// keeps the totals below `into` up to date, and heeds only the last `frames` frames, unless that is
// 0.
typedef void reducer(const struct tree *stacks, uint32_t group, uint32_t frames,
                     struct tree *result, uint32_t into);

// Links `stacks`, which have their totals, and adds each group to `result`.
void tree_reduce(struct tree *stacks, reducer *reduce, uint32_t frames, struct tree *result);

// The stacks' last frames, outermost first.
reducer tree_trim;

// The stacks' last frames, innermost first.
reducer tree_invert;

#endif
