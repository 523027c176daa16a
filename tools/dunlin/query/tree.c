#include "tools/dunlin/query/tree.h"

#include <stdlib.h>

#include "tools/dunlin/support/memory.h"

static uint32_t add_node(struct tree *tree, uint32_t parent, uint32_t symbol) {
  tree->nodes = reserve(tree->nodes, &tree->capacity, tree->count + 1, sizeof *tree->nodes);
  tree->nodes[tree->count] = (struct node){.parent = parent, .symbol = symbol};
  return (uint32_t)tree->count++;
}

struct tree tree_create(void) {
  struct tree tree = {.children = map_create()};
  add_node(&tree, TREE_ROOT, 0);
  return tree;
}

void tree_clear(struct tree *tree) {
  id_map_release(&tree->children);
  tree->count = 0;
  add_node(tree, TREE_ROOT, 0);
}

void tree_release(struct tree *tree) {
  free(tree->nodes);
  id_map_release(&tree->children);
}

// Most nodes have one child. The eldest usually lies next to its parent, in the cache
// already, and only the others are hashed.
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t symbol) {
  uint32_t child = tree->nodes[parent].eldest;
  if (child == NO_NODE) {
    child = add_node(tree, parent, symbol);
    tree->nodes[parent].eldest = child;
  }
  if (tree->nodes[child].symbol == symbol) return child;
  uint64_t key = (uint64_t)parent << 32 | symbol;
  child = id_map_get(&tree->children, key);
  if (child == NO_NODE) {
    child = add_node(tree, parent, symbol);
    map_put(&tree->children, key, child);
  }
  return child;
}

void tree_add_up(struct tree *tree) {
  for (size_t id = tree->count - 1; id != TREE_ROOT; id--) {
    struct node *node = &tree->nodes[id];
    values_add(node->total, node->self);
    values_add(tree->nodes[node->parent].total, node->total);
  }
}

void tree_link(struct tree *tree) {
  for (size_t id = 0; id < tree->count; id++) tree->nodes[id].first_child = NO_NODE;
  for (size_t id = tree->count - 1; id != TREE_ROOT; id--) {
    struct node *node = &tree->nodes[id];
    if (!values_any(node->total)) continue;
    node->next_sibling = tree->nodes[node->parent].first_child;
    tree->nodes[node->parent].first_child = (uint32_t)id;
  }
}

bool walk_next(struct walk *walk) {
  const struct node *nodes = walk->tree->nodes;
  if (walk->depth == 0) walk->node = walk->top;
  if (nodes[walk->node].first_child != NO_NODE) {
    walk->node = nodes[walk->node].first_child;
    walk->depth++;
    return true;
  }
  for (; walk->depth > 0; walk->depth--, walk->node = nodes[walk->node].parent) {
    if (nodes[walk->node].next_sibling != NO_NODE) {
      walk->node = nodes[walk->node].next_sibling;
      return true;
    }
  }
  return false;
}

void tree_reduce(struct tree *stacks, reducer *reduce, uint32_t frames, struct tree *result) {
  tree_link(stacks);
  for (uint32_t group = stacks->nodes[TREE_ROOT].first_child; group != NO_NODE;
       group = stacks->nodes[group].next_sibling) {
    uint32_t into = tree_child(result, TREE_ROOT, stacks->nodes[group].symbol);
    values_add(result->nodes[into].total, stacks->nodes[group].total);
    reduce(stacks, group, frames, result, into);
  }
  values_add(result->nodes[TREE_ROOT].total, stacks->nodes[TREE_ROOT].total);
}

static void copy_ends(const struct tree *stacks, uint32_t group, uint32_t frames, bool inverted,
                      struct tree *result, uint32_t into) {
  uint32_t *path = NULL;
  size_t capacity = 0;
  for (struct walk walk = {.tree = stacks, .top = group}; walk_next(&walk);) {
    const struct node *leaf = &stacks->nodes[walk.node];
    path = reserve(path, &capacity, walk.depth, sizeof *path);
    path[walk.depth - 1] = leaf->symbol;
    if (!values_any(leaf->self)) continue;
    uint32_t count = frames != 0 && frames < walk.depth ? frames : walk.depth;
    uint32_t at = into;
    for (uint32_t i = 0; i < count; i++) {
      at = tree_child(result, at, path[inverted ? walk.depth - 1 - i : walk.depth - count + i]);
      values_add(result->nodes[at].total, leaf->self);
    }
    values_add(result->nodes[at].self, leaf->self);
  }
  free(path);
}

void tree_trim(const struct tree *stacks, uint32_t group, uint32_t frames, struct tree *result,
               uint32_t into) {
  copy_ends(stacks, group, frames, false, result, into);
}

void tree_invert(const struct tree *stacks, uint32_t group, uint32_t frames, struct tree *result,
                 uint32_t into) {
  copy_ends(stacks, group, frames, true, result, into);
}
