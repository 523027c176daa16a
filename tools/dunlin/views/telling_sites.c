// Who asked for native memory, or waited for a lock, without the frames that tell nothing.
#include <stdlib.h>

#include "tools/dunlin/query/telling.h"
#include "tools/dunlin/views/view.h"

static void reduce(const struct tree *stacks, uint32_t group, uint32_t frames, struct tree *result,
                   uint32_t into) {
  uint32_t *path = NULL, *kept = allocate(frames, sizeof *kept);
  size_t capacity = 0;
  for (struct walk walk = {.tree = stacks, .top = group}; walk_next(&walk);) {
    const struct node *leaf = &stacks->nodes[walk.node];
    path = reserve(path, &capacity, walk.depth, sizeof *path);
    path[walk.depth - 1] = leaf->symbol;
    if (!values_any(leaf->self)) continue;
    size_t count = telling_frames(stacks->symbols->items, path, walk.depth, kept, frames);
    uint32_t row = into;
    for (size_t i = 0; i < count; i++) {
      row = tree_child(result, row, kept[i]);
      values_add(result->nodes[row].total, leaf->self);
    }
    values_add(result->nodes[row].self, leaf->self);
  }
  free(path);
  free(kept);
}

const struct view native_sites_view = {
    .name = "sites",
    .reduce = reduce,
    .default_frames = 3,
    .default_cutoff_percent = 1,
    .table = {.columns = {{"Share", .every_value = true}},
              .whole_name_heading = "Function that allocates, and what leads to it",
              .spaces_top_rows = true},
};

const struct view lock_sites_view = {
    .name = "sites",
    .reduce = reduce,
    .default_frames = 3,
    .default_cutoff_percent = 0.5,
    .table = {.columns = {{"Share", .every_value = true}},
              .whole_name_heading = "Lock, and the methods that wait for it",
              .names_classes_first = true,
              .spaces_top_rows = true},
};
