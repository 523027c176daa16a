#include "tools/dunlin/compare/percentiles.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/compare/noise.h"

struct bounds {
  double low, high;
};

static struct bounds bounds_of(const struct span_rows *rows, const struct span_row *row,
                               const struct quantile *quantile, double deviations) {
  double count = (double)row->latency.count, share = (double)quantile->thousandths / 1000;
  double rank = (double)quantile_rank(quantile, row->latency.count);
  double reach = ceil(deviations * sqrt(count * share * (1 - share))) + 1;
  struct bounds bounds = {0, INFINITY};
  if (rank - reach >= 1) {
    bounds.low = (double)latencies_at(&rows->latencies, 0, row->name, (uint64_t)(rank - reach));
  }
  if (rank + reach <= count) {
    bounds.high = (double)latencies_at(&rows->latencies, 0, row->name, (uint64_t)(rank + reach));
  }
  return bounds;
}

// With few spans a high percentile has no upper bound. It has still been passed if the other side's
// is above all of them, along with more spans than chance would put there.
static bool is_outrun(const struct comparison *comparison, const struct span_row *rows[SIDES],
                      int side, int quantile) {
  const struct side *sides = comparison->sides->each;
  uint64_t ours = rows[side]->latency.count, theirs = rows[!side]->latency.count;
  uint64_t longest = latencies_at(&sides[side].profile.spans.latencies, 0, rows[side]->name, ours);
  double chance = erfc(comparison->deviations / M_SQRT2) / 2;
  double enough = ceil(log(chance) / log((double)theirs / (double)(ours + theirs)));
  if (enough > (double)theirs) return false;
  uint64_t rank = MIN(theirs + 1 - (uint64_t)enough, quantile_rank(&quantiles[quantile], theirs));
  return latencies_at(&sides[!side].profile.spans.latencies, 0, rows[!side]->name, rank) > longest;
}

static struct change judge(const struct comparison *comparison, const struct span_row *rows[SIDES],
                           int quantile) {
  struct change change = {.percent = NAN, .margin_percent = NAN};
  struct bounds bounds[SIDES] = {{0, INFINITY}, {0, INFINITY}};
  for (int i = 0; i < SIDES; i++) {
    if (rows[i] == NULL) continue;
    change.amounts[i] = rows[i]->latency.ns[quantile];
    change.rates[i] = (double)change.amounts[i];
    bounds[i] = bounds_of(&comparison->sides->each[i].profile.spans, rows[i], &quantiles[quantile],
                          comparison->deviations);
  }
  double a = change.rates[SIDE_A], b = change.rates[SIDE_B];
  if (rows[SIDE_A] == NULL || rows[SIDE_B] == NULL || a == 0) return change;
  change.percent = 100 * (b - a) / a;
  change.margin_percent = 100 * fmax(bounds[SIDE_A].high - a + b - bounds[SIDE_B].low, 0) / a;
  change.is_real = bounds[SIDE_B].low > bounds[SIDE_A].high ||
                   bounds[SIDE_A].low > bounds[SIDE_B].high ||
                   is_outrun(comparison, rows, b > a ? SIDE_A : SIDE_B, quantile);
  change.distance = fabs(change.percent);
  return change;
}

void compare_percentiles(struct comparison *comparison) {
  const struct side *sides = comparison->sides->each;
  size_t most = sides[SIDE_A].profile.spans.count + sides[SIDE_B].profile.spans.count;
  const struct span_row *(*pairs)[SIDES] = allocate(most, sizeof *pairs);
  struct id_map places = map_create();
  comparison->rows = allocate(most, sizeof *comparison->rows);
  for (int side = SIDE_B; side >= SIDE_A; side--) {
    const struct profile *profile = &sides[side].profile;
    for (size_t i = 0; i < profile->spans.count; i++) {
      const struct span_row *row = &profile->spans.items[i];
      if (row->latency.count == 0) continue;
      uint32_t symbol = pairing_symbol(&comparison->pairing, &profile->symbols.items[row->name]);
      uint32_t place = id_map_get(&places, symbol);
      if (place == 0) place = (uint32_t)++comparison->row_count;
      map_put(&places, symbol, place);
      pairs[place - 1][side] = row;
      comparison->rows[place - 1].symbol = symbol;
      comparison->rows[place - 1].totals[side] = row->values[SPAN_COUNT];
    }
  }
  comparison->change_count = MOST_CHANGES;
  comparison->deviations =
      noise_deviations(FALSE_ALARM_CHANCE, MOST_CHANGES * comparison->row_count);
  for (size_t i = 0; i < comparison->row_count; i++) {
    for (int j = 0; j < MOST_CHANGES; j++) {
      comparison->rows[i].changes[j] = judge(comparison, pairs[i], QUANTILE_MEDIAN + j);
    }
  }
  id_map_release(&places);
  free(pairs);
}
