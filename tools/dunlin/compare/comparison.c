#include "tools/dunlin/compare/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "tools/dunlin/compare/noise.h"
#include "tools/dunlin/compare/percentiles.h"
#include "tools/dunlin/views/view.h"

static struct change judge(const struct comparison *comparison, const uint64_t values[ROW_VALUES],
                           double deviations) {
  const struct sides *sides = comparison->sides;
  struct observation observed[SIDES];
  struct change change = {0};
  double slack = 0;
  for (int i = 0; i < SIDES; i++) {
    change.amounts[i] = values[PAIRED_AMOUNT + i];
    observed[i] = (struct observation){(double)change.amounts[i],
                                       pairing_weight(&comparison->pairing, values, i),
                                       sides->each[i].exposure};
    change.rates[i] = observed[i].amount / observed[i].exposure;
    slack += change.rates[i] * sides->each[i].slack;
  }
  double whole = (double)comparison->pairing.stacks.nodes[TREE_ROOT].total[PAIRED_AMOUNT + SIDE_A] /
                 sides->each[SIDE_A].exposure;
  double to_percent = whole > 0 ? 100 / whole : NAN;
  bool is_share = sides->per == PER_SHARE;
  change.percent = change_size(&change) * to_percent;
  change.margin_percent = fmax(deviations * noise_spread(observed, is_share), slack) * to_percent;
  change.distance = noise_distance(observed, is_share);
  change.is_real = change.distance > deviations && fabs(change_size(&change)) > slack;
  return change;
}

// Otherwise no method would have any of its own.
static void credit_creators(const struct pairing *pairing, struct tree *flat) {
  const struct node *nodes = pairing->stacks.nodes;
  for (size_t id = pairing->group + 1; id < pairing->stacks.count; id++) {
    uint32_t caller = nodes[nodes[id].parent].symbol;
    enum frame_kind kind = pairing->symbols.items[caller].kind;
    bool is_class = pairing->symbols.items[nodes[id].symbol].kind == FRAME_CLASS;
    if (!is_class || !(frame_is_java(kind) || (kind >= FRAME_STUB && kind <= FRAME_NATIVE)))
      continue;
    uint32_t row = tree_child(flat, TREE_ROOT, caller);
    values_add(flat->nodes[row].self, nodes[id].self);
  }
}

static int by_size(const void *left, const void *right, void *comparison) {
  const struct compared_row *a = left, *b = right;
  for (int i = CHANGE_SELF; i <= CHANGE_TOTAL; i++) {
    double x = fabs(change_size(&a->changes[i])), y = fabs(change_size(&b->changes[i]));
    if (x != y) return x < y ? 1 : -1;
  }
  return strcmp(row_symbol(comparison, a)->name.bytes, row_symbol(comparison, b)->name.bytes);
}

static void compare_stacks(struct comparison *comparison) {
  struct tree flat = tree_create();
  flat_view.reduce(&comparison->pairing.stacks, comparison->pairing.group, 0, &flat, TREE_ROOT);
  credit_creators(&comparison->pairing, &flat);
  comparison->change_count = CHANGE_TOTAL + 1;
  comparison->deviations = noise_deviations(FALSE_ALARM_CHANCE / 2, 2 * (flat.count - 1));
  comparison->rows = allocate(flat.count, sizeof *comparison->rows);
  for (size_t id = TREE_ROOT + 1; id < flat.count; id++) {
    const struct node *node = &flat.nodes[id];
    if (!values_any(node->total)) continue;
    comparison->rows[comparison->row_count++] = (struct compared_row){
        node->symbol,
        {node->total[PAIRED_AMOUNT + SIDE_A], node->total[PAIRED_AMOUNT + SIDE_B]},
        {[CHANGE_SELF] = judge(comparison, node->self, comparison->deviations),
         [CHANGE_TOTAL] = judge(comparison, node->total, comparison->deviations)}};
  }
  qsort_r(comparison->rows, comparison->row_count, sizeof *comparison->rows, by_size, comparison);
  tree_release(&flat);
}

// The total gets half of the chance of a false alarm, and the rows share the other half.
struct comparison comparison_create(const struct sides *sides) {
  struct comparison comparison = {sides, .pairing = pairing_create(sides)};
  comparison.total = judge(&comparison, comparison.pairing.stacks.nodes[TREE_ROOT].total,
                           noise_deviations(FALSE_ALARM_CHANCE / 2, 1));
  (sides_are_spans(sides) ? compare_percentiles : compare_stacks)(&comparison);
  return comparison;
}

const char *change_name(const struct comparison *comparison, int change) {
  if (sides_are_spans(comparison->sides)) return quantiles[QUANTILE_MEDIAN + change].heading;
  return change == CHANGE_SELF ? "self" : "total";
}

bool row_reaches_cutoff(const struct comparison *comparison, const struct compared_row *row) {
  for (int i = 0; i < comparison->change_count; i++) {
    if (!(fabs(row->changes[i].percent) < comparison->sides->query.cutoff_percent)) return true;
  }
  return false;
}

void comparison_release(struct comparison *comparison) {
  pairing_release(&comparison->pairing);
  free(comparison->rows);
}
