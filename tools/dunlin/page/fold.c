#include "tools/dunlin/page/fold.h"

#include <math.h>
#include <stdlib.h>

#include "tools/dunlin/support/memory.h"

static double amount_at(const struct sheet *sheet, size_t cell, int value) {
  return (double)(int64_t)sheet_values(sheet, cell)[value];
}

// A level counts both by how much it changed and by what it came to. Free the result.
static double *self_amounts(const struct sheet *sheet, int value, bool of_changes) {
  double *amounts = allocate(sheet->node_count, sizeof *amounts);
  for (size_t cell = 0; cell < sheet->cell_count; cell++) {
    double amount = amount_at(sheet, cell, value);
    amounts[sheet->keys[cell].node] += of_changes ? fabs(amount) : amount;
  }
  return amounts;
}

// Adds each node's share of the whole, with its callees'. No node gets more than its parent.
static void add_shares(const struct sheet *sheet, int value, bool of_changes, double *weights) {
  double *totals = self_amounts(sheet, value, of_changes);
  for (size_t id = 0; id < sheet->node_count; id++) totals[id] = fabs(totals[id]);
  for (size_t id = sheet->node_count - 1; id != TREE_ROOT; id--) {
    totals[sheet->nodes[id].parent] += totals[id];
  }
  for (size_t id = 0; totals[TREE_ROOT] > 0 && id < sheet->node_count; id++) {
    weights[id] += totals[id] / totals[TREE_ROOT];
  }
  free(totals);
}

// Of the nodes that weigh just `least`, the first `ties` stay.
static void fold(struct sheet *sheet, uint32_t mark, const double *weights, double least,
                 size_t ties) {
  struct sheet_node *old = sheet->nodes;
  size_t count = sheet->node_count;
  uint32_t *moved = allocate(count, sizeof *moved);
  id_map_release(&sheet->children);
  sheet->node_count = 1;
  // In place: each old node makes at most one new one.
  for (size_t id = TREE_ROOT + 1; id < count; id++) {
    struct sheet_node node = old[id];
    uint32_t parent = moved[node.parent];
    bool is_tie = weights[id] == least && node.frame != mark && ties > 0;
    ties -= is_tie;
    if (parent != TREE_ROOT && sheet->nodes[parent].frame == mark) {
      moved[id] = parent;
    } else if (weights[id] > least || is_tie) {
      moved[id] = sheet_child(sheet, parent, node.frame);
      sheet->nodes[moved[id]].inlining = node.inlining;
    } else {
      moved[id] = sheet_child(sheet, parent, mark);
    }
  }
  sheet_move_cells(sheet, moved, NULL);
  free(moved);
}

static int falling(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a < b) - (a > b);
}

bool fold_lightest(struct sheet *sheet, uint32_t mark, double kept_share) {
  double *weights = allocate(sheet->node_count, sizeof *weights);
  for (int value = 0; value < sheet->value_count; value++) {
    add_shares(sheet, value, false, weights);
    add_shares(sheet, value, true, weights);
  }
  double *ranked = allocate(sheet->node_count, sizeof *ranked);
  size_t count = 0;
  for (size_t id = TREE_ROOT + 1; id < sheet->node_count; id++) {
    if (sheet->nodes[id].frame != mark) ranked[count++] = weights[id];
  }
  if (count > 0) {
    qsort(ranked, count, sizeof *ranked, falling);
    size_t kept = (size_t)((double)count * kept_share), ties = 0;
    while (ties < kept && ranked[kept - ties - 1] == ranked[kept]) ties++;
    fold(sheet, mark, weights, ranked[kept], ties);
  }
  free(ranked);
  free(weights);
  return count > 0;
}

void fold_below(struct sheet *sheet, uint32_t mark, int value, double percent) {
  double *weights = allocate(sheet->node_count, sizeof *weights);
  add_shares(sheet, value, false, weights);
  fold(sheet, mark, weights, percent / 100, SIZE_MAX);
  free(weights);
}

double folded_percent(const struct sheet *sheet, uint32_t mark, int value) {
  double folded = 0, whole = 0;
  bool has_mark = false;
  for (size_t cell = 0; cell < sheet->cell_count; cell++) {
    bool is_folded = sheet->nodes[sheet->keys[cell].node].frame == mark;
    has_mark |= is_folded;
    whole += amount_at(sheet, cell, value);
    if (is_folded) folded += amount_at(sheet, cell, value);
  }
  if (!has_mark) return -1;
  return whole > 0 ? 100 * fmax(folded, 0) / whole : 0;
}
