#include "tools/dunlin/compare/graphs.h"

#include <math.h>

#include "tools/dunlin/formats/collapsed.h"
#include "tools/dunlin/page/page.h"

// flamegraph.pl compares the two counts as they are, so A's are scaled to B's exposure. What
// rounding takes from one stack goes to the next.
void comparison_write_collapsed(FILE *out, struct comparison *comparison) {
  const struct side *sides = comparison->sides->each;
  struct tree *stacks = &comparison->pairing.stacks;
  double scale = sides[SIDE_B].exposure / sides[SIDE_A].exposure, carried = 0;
  for (size_t id = 0; id < stacks->count && scale != 1; id++) {
    uint64_t *amount = &stacks->nodes[id].self[PAIRED_AMOUNT + SIDE_A];
    if (*amount == 0) continue;
    double scaled = fmin((double)*amount * scale + carried, 0x1p63);
    *amount = (uint64_t)(scaled + 0.5);
    carried = scaled - (double)*amount;
  }
  collapsed_write(out, &(struct collapsed_stacks){stacks, &comparison->pairing.symbols,
                                                  PAIRED_AMOUNT, SIDES, false});
}

// The page shows amounts in their unit, so shares become parts of B's total.
static struct page_side side_on_page(const struct comparison *comparison, int side) {
  const struct sides *sides = comparison->sides;
  double whole = sides->per == PER_SHARE ? sides->each[SIDE_B].exposure : 1;
  return (struct page_side){.name = sides->each[side].operand,
                            .scale = whole / sides->each[side].exposure,
                            .square_unit = comparison->pairing.variance_units[side],
                            .slack = sides->each[side].slack};
}

void comparison_write_page(FILE *out, const struct comparison *comparison) {
  const struct sides *sides = comparison->sides;
  json_t *notes = json_copy(sides->notes);
  if (sides->per == PER_SHARE) {
    json_array_append_new(
        notes, json_string("shares are compared, so A's amounts are scaled to B's total"));
  }
  page_write_comparison(
      out, &(struct page_comparison){.query = &sides->each[SIDE_A].query,
                                     .symbols = &comparison->pairing.symbols,
                                     .tree = &comparison->pairing.stacks,
                                     .before = side_on_page(comparison, SIDE_A),
                                     .after = side_on_page(comparison, SIDE_B),
                                     .per = sides->per < PER_SHARE ? per_phrases[sides->per] : "",
                                     .deviations = comparison->deviations,
                                     .notes = notes});
  json_decref(notes);
}
