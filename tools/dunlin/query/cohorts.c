// Distinct counts do not add up as rows merge. So each generation's stacks go through the view by
// themselves, and every row that they reach gains one.
#include "tools/dunlin/query/cohorts.h"

#include <stdlib.h>

#include "tools/dunlin/support/memory.h"

struct copy {
  size_t generation;  // from 1: the one for which `node` holds
  uint32_t node;
};

struct copier {
  const struct tree *stacks;
  struct copy *copies;  // by node of the stacks
  uint32_t *path;
  size_t generation;
  struct tree tree;
};

static void copy_stack(struct copier *copier, uint32_t node) {
  const struct node *nodes = copier->stacks->nodes;
  size_t depth = 0;
  for (; node != TREE_ROOT && copier->copies[node].generation != copier->generation;
       node = nodes[node].parent) {
    copier->path[depth++] = node;
  }
  uint32_t copy = copier->copies[node].node;
  while (depth > 0) {
    node = copier->path[--depth];
    copy = tree_child(&copier->tree, copy, nodes[node].symbol);
    copier->copies[node] = (struct copy){copier->generation, copy};
  }
  copier->tree.nodes[copy].self[LIVE_OBJECTS] = 1;
}

static void count_once(struct tree *reached, struct tree *result) {
  reached->nodes[TREE_ROOT].scratch = TREE_ROOT;
  for (size_t id = TREE_ROOT; id < reached->count; id++) {
    struct node *node = &reached->nodes[id];
    if (id != TREE_ROOT) {
      node->scratch = tree_child(result, reached->nodes[node->parent].scratch, node->symbol);
    }
    result->nodes[node->scratch].self[LIVE_GENERATION] += values_any(node->self);
    result->nodes[node->scratch].total[LIVE_GENERATION] += values_any(node->total);
  }
}

static int by_number(const void *left, const void *right) {
  const struct cohort *a = left, *b = right;
  return (a->number > b->number) - (a->number < b->number);
}

void cohorts_count_generations(struct cohorts *cohorts, const struct tree *stacks, reducer *reduce,
                               uint32_t frames, struct tree *result) {
  if (cohorts->count == 0) return;
  qsort(cohorts->items, cohorts->count, sizeof *cohorts->items, by_number);
  struct copier copier = {stacks, allocate(stacks->count, sizeof *copier.copies),
                          allocate(stacks->count, sizeof *copier.path), .tree = tree_create()};
  copier.tree.symbols = stacks->symbols;
  struct tree rows = tree_create();
  const struct cohort *end = cohorts->items + cohorts->count;
  for (const struct cohort *next = cohorts->items; next < end;) {
    copier.generation++;
    for (uint64_t number = next->number; next < end && next->number == number; next++) {
      copy_stack(&copier, next->node);
    }
    tree_add_up(&copier.tree);
    if (reduce != NULL) tree_reduce(&copier.tree, reduce, frames, &rows);
    count_once(reduce != NULL ? &rows : &copier.tree, result);
    tree_clear(&copier.tree);
    tree_clear(&rows);
  }
  cohorts->count = 0;
  tree_release(&rows);
  tree_release(&copier.tree);
  free(copier.copies);
  free(copier.path);
}
