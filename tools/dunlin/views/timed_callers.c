// Timed calls by their last frames. Each row has the calls, self and total time of the innermost
// method, when it was reached in that way.
#include <stdlib.h>

#include "tools/dunlin/views/view.h"

// A row takes a total only from its outermost call, so that recursion counts once. Until the walk
// leaves that call the row is open, and its `scratch` is 1.
struct open_rows {
  struct open_row {
    uint32_t row, depth;
  } * items;
  size_t count, capacity;
};

static void close_rows(struct open_rows *open, struct tree *result, uint32_t depth) {
  for (; open->count > 0 && open->items[open->count - 1].depth >= depth; open->count--) {
    result->nodes[open->items[open->count - 1].row].scratch = 0;
  }
}

static void add_call(struct open_rows *open, struct tree *result, struct open_row place,
                     const struct node *call) {
  struct node *row = &result->nodes[place.row];
  values_add(row->self, call->self);
  if (row->scratch != 0) return;
  row->scratch = 1;
  values_add(row->total, call->total);
  open->items = reserve(open->items, &open->capacity, open->count + 1, sizeof *open->items);
  open->items[open->count++] = place;
}

// With `only_ends`, just the rows at which traces end get values.
static void invert(const struct tree *stacks, uint32_t group, uint32_t frames, bool only_ends,
                   struct tree *result, uint32_t into) {
  struct open_rows open = {0};
  for (struct walk walk = {.tree = stacks, .top = group}; walk_next(&walk);) {
    close_rows(&open, result, walk.depth);
    uint32_t row = into, frame = walk.node;
    for (uint32_t left = frames < walk.depth ? frames : walk.depth; left > 0; left--) {
      row = tree_child(result, row, stacks->nodes[frame].symbol);
      frame = stacks->nodes[frame].parent;
      if (only_ends && left > 1) continue;
      add_call(&open, result, (struct open_row){row, walk.depth}, &stacks->nodes[walk.node]);
    }
  }
  close_rows(&open, result, 0);
  free(open.items);
}

static void reduce_to_callers(const struct tree *stacks, uint32_t group, uint32_t frames,
                              struct tree *result, uint32_t into) {
  invert(stacks, group, frames, false, result, into);
}

static void reduce_to_traces(const struct tree *stacks, uint32_t group, uint32_t frames,
                             struct tree *result, uint32_t into) {
  invert(stacks, group, frames, true, result, into);
}

static void mark_inverted(struct profile *profile) {
  profile->shape = SHAPE_INVERTED;
}

// `leaf ← caller ← its caller`
static uint32_t name_trace(struct profile *profile, uint32_t end) {
  const struct node *nodes = profile->tree.nodes;
  uint32_t *path = NULL;
  size_t count = 0, capacity = 0;
  uint32_t row = end;
  do {
    path = reserve(path, &capacity, count + 1, sizeof *path);
    path[count++] = nodes[row].symbol;
    row = nodes[row].parent;
  } while (nodes[row].parent != TREE_ROOT);
  struct symbol trace = profile->symbols.items[path[count - 1]];
  trace.leaf = path[count - 1];
  struct builder name = {0};
  for (size_t i = count; i-- > 0;) {
    builder_add(&name, profile->symbols.items[path[i]].name);
    if (i > 0) builder_add_string(&name, " ← ");
  }
  trace.name = builder_text(&name);
  uint32_t id = count > 1 ? symbols_add(&profile->symbols, &trace) : trace.leaf;
  free(name.bytes);
  free(path);
  return id;
}

// Makes each trace one row of its group.
static void list_traces(struct profile *profile) {
  struct tree list = tree_create();
  uint32_t *groups = allocate(profile->tree.count, sizeof *groups);  // of `list`, by node
  values_add(list.nodes[TREE_ROOT].total, profile->tree.nodes[TREE_ROOT].total);
  for (uint32_t id = TREE_ROOT + 1; id < profile->tree.count; id++) {
    const struct node *node = &profile->tree.nodes[id];
    bool is_group = node->parent == TREE_ROOT;
    groups[id] = is_group ? tree_child(&list, TREE_ROOT, node->symbol) : groups[node->parent];
    if (!values_any(node->total)) continue;
    uint32_t row = is_group ? groups[id] : tree_child(&list, groups[id], name_trace(profile, id));
    values_add(list.nodes[row].self, node->self);
    values_add(list.nodes[row].total, node->total);
  }
  free(groups);
  tree_release(&profile->tree);
  profile->tree = list;
}

const struct view timed_traces_view = {
    .name = "flat",
    .reduce = reduce_to_traces,
    .finish = list_traces,
    .default_cutoff_percent = 0.5,
    .sorts_by_self = true,
    .has_self = true,
    .table = {.columns = {{"Self", .of_self = true}}},
};

#define INVERTED_VIEW(heading)                                                                   \
  .reduce = reduce_to_callers, .finish = mark_inverted, .sorts_by_self = true, .has_self = true, \
  .has_latency = true,                                                                           \
  .table = {                                                                                     \
      .columns = {{"Self", .of_self = true}}, .name_heading = (heading), .spaces_top_rows = true}

const struct view timed_callers_view = {
    .name = "callers",
    .default_frames = 10,
    .default_cutoff_percent = 1,
    INVERTED_VIEW(", and what calls it"),
};

const struct view timed_sites_view = {
    .name = "sites",
    .default_frames = 2,
    .default_cutoff_percent = 0.5,
    INVERTED_VIEW(", and where it is called"),
};
