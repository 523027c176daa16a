// One row for each method: what it used itself, and with everything that it called.
#include <stdlib.h>

#include "tools/dunlin/views/view.h"

// A method adds to its total only at its outermost call, so that recursion counts once. Meanwhile
// its row's `scratch` holds the depth of the last such call, which still counts if it is on the
// path.
static void flatten(const struct tree *stacks, uint32_t group, struct tree *result, uint32_t into) {
  uint32_t *path = NULL;  // rows, by depth
  size_t capacity = 0;
  for (struct walk walk = {.tree = stacks, .top = group}; walk_next(&walk);) {
    const struct node *node = &stacks->nodes[walk.node];
    uint32_t id = tree_child(result, into, node->symbol);
    struct node *row = &result->nodes[id];
    path = reserve(path, &capacity, walk.depth + 1, sizeof *path);
    path[walk.depth] = id;
    values_add(row->self, node->self);
    if (row->scratch != 0 && row->scratch < walk.depth && path[row->scratch] == id) continue;
    row->scratch = walk.depth;
    values_add(row->total, node->total);
  }
  free(path);
}

static void reduce(const struct tree *stacks, uint32_t group, uint32_t frames, struct tree *result,
                   uint32_t into) {
  if (frames == 0) {
    flatten(stacks, group, result, into);
    return;
  }
  struct tree trimmed = tree_create();
  tree_trim(stacks, group, frames, &trimmed, TREE_ROOT);
  tree_link(&trimmed);
  flatten(&trimmed, TREE_ROOT, result, into);
  tree_release(&trimmed);
}

const struct view flat_view = {
    .name = "flat",
    .reduce = reduce,
    .default_cutoff_percent = 0.5,
    .sorts_by_self = true,
    .has_self = true,
    .has_latency = true,
    .table = {.columns = {{"Self", .of_self = true, .every_value = true}, {.heading = "Total"}}},
};
