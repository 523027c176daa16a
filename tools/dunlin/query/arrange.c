#include "tools/dunlin/query/arrange.h"

#include <stdlib.h>

struct arranger {
  struct profile *profile;
  const struct arrangement *arrangement;
  bool by_self;  // for the sort under way
  uint32_t *rows;
  size_t count;
  size_t capacity;
  struct omitted omitted;
};

static int descending(uint64_t a, uint64_t b) {
  return (a < b) - (a > b);
}

// Names settle ties, so that the order does not depend on how the recording was laid out.
static int compare_rows(const void *left, const void *right, void *state) {
  const struct arranger *arranger = state;
  const struct profile *profile = arranger->profile;
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  const struct symbol *x = profile_symbol(profile, a), *y = profile_symbol(profile, b);
  int order = -descending(x->rank, y->rank);
  if (order == 0 && arranger->by_self) {
    order = descending(profile_self(profile, a), profile_self(profile, b));
  }
  if (order == 0) order = descending(profile_total(profile, a), profile_total(profile, b));
  if (order == 0) order = strcmp(x->name.bytes, y->name.bytes);
  return order != 0 ? order : descending(b, a);
}

static void sort_rows(struct arranger *arranger, bool by_self) {
  arranger->by_self = by_self;
  if (arranger->count < 2) return;
  qsort_r(arranger->rows, arranger->count, sizeof *arranger->rows, compare_rows, arranger);
}

static void omit(struct arranger *arranger, uint32_t row) {
  const struct profile *profile = arranger->profile;
  bool is_group = profile->tree.nodes[row].parent == TREE_ROOT;
  ++*(is_group ? &arranger->omitted.groups : &arranger->omitted.rows);
  arranger->omitted.self += profile_self(profile, row);
  for (struct walk walk = {.tree = &profile->tree, .top = row}; walk_next(&walk);) {
    arranger->omitted.rows++;
    bool is_counted = profile->shape == SHAPE_INVERTED && walk.depth > is_group;
    if (!is_counted) arranger->omitted.self += profile_self(profile, walk.node);
  }
}

static bool reaches(const struct arranger *arranger, const uint64_t values[ROW_VALUES],
                    const uint64_t whole[ROW_VALUES], double cutoff_percent) {
  int value = arranger->profile->query->value;
  int other = arranger->arrangement->other_value;
  return percent_of(values[value], whole[value]) >= cutoff_percent ||
         (other != 0 && percent_of(values[other], whole[other]) >= cutoff_percent);
}

static void gather_children(struct arranger *arranger, uint32_t parent, const uint64_t *whole,
                            double cutoff_percent) {
  const struct node *nodes = arranger->profile->tree.nodes;
  arranger->count = 0;
  for (uint32_t row = nodes[parent].first_child; row != NO_NODE; row = nodes[row].next_sibling) {
    if (!reaches(arranger, nodes[row].total, whole, cutoff_percent)) {
      omit(arranger, row);
      continue;
    }
    arranger->rows =
        reserve(arranger->rows, &arranger->capacity, arranger->count + 1, sizeof *arranger->rows);
    arranger->rows[arranger->count++] = row;
  }
  sort_rows(arranger, false);
}

static void cut_by_self(struct arranger *arranger, const uint64_t *whole) {
  const struct arrangement *arrangement = arranger->arrangement;
  size_t kept = 0, extra = 0;
  for (size_t i = 0; i < arranger->count; i++) {
    uint32_t row = arranger->rows[i];
    if (reaches(arranger, arranger->profile->tree.nodes[row].self, whole,
                arrangement->cutoff_percent) ||
        extra++ < arrangement->most_extra) {
      arranger->rows[kept++] = row;
    } else {
      omit(arranger, row);
    }
  }
  arranger->count = kept;
  sort_rows(arranger, true);
}

static void link_rows(struct arranger *arranger, uint32_t parent) {
  struct node *nodes = arranger->profile->tree.nodes;
  uint32_t *link = &nodes[parent].first_child;
  for (size_t i = 0; i < arranger->count; i++) {
    *link = arranger->rows[i];
    link = &nodes[*link].next_sibling;
  }
  *link = NO_NODE;
}

static void arrange_children(struct arranger *arranger, uint32_t parent, const uint64_t *whole) {
  const struct arrangement *arrangement = arranger->arrangement;
  gather_children(arranger, parent, whole, arrangement->cutoff_percent);
  if (arrangement->by_self) cut_by_self(arranger, whole);
  while (arrangement->most_rows != 0 && arranger->count > arrangement->most_rows) {
    omit(arranger, arranger->rows[--arranger->count]);
  }
  link_rows(arranger, parent);
}

struct omitted profile_arrange(struct profile *profile, const struct arrangement *arrangement) {
  struct arranger arranger = {.profile = profile, .arrangement = arrangement};
  tree_link(&profile->tree);
  // There can be any number of threads, but a missing JVM or minute would mislead.
  bool cuts_groups = profile->query->grouping == BY_THREAD;
  const uint64_t *whole = profile->tree.nodes[TREE_ROOT].total;
  gather_children(&arranger, TREE_ROOT, whole, cuts_groups ? arrangement->cutoff_percent : 0);
  link_rows(&arranger, TREE_ROOT);
  for (struct walk walk = {.tree = &profile->tree}; walk_next(&walk);) {
    if (walk.depth <= 1U + arrangement->has_titles) whole = profile->tree.nodes[walk.node].total;
    if (walk.depth == 1 && arrangement->has_titles) {
      gather_children(&arranger, walk.node, whole, 0);
      link_rows(&arranger, walk.node);
    } else {
      arrange_children(&arranger, walk.node, whole);
    }
  }
  free(arranger.rows);
  return arranger.omitted;
}
