#include "tools/dunlin/compare/gate.h"

#include <math.h>
#include <stdlib.h>

#include "tools/dunlin/compare/wording.h"

// Of spans these are p50 and p99. A p99.9 moves with a single pause.
enum { GATED_CHANGES = 2 };

enum { MOST_TOLD = 5 };

// So that a growth of exactly the limit is not above it.
static const double ROUNDING = 1e-12;

static bool trips(struct gate *gate, const struct comparison *comparison, struct excess excess) {
  const struct change *change = excess_change(comparison, excess);
  if (isnan(change->percent)) return false;
  bool is_above = change->percent > gate->limit_percent * (1 + ROUNDING);
  gate->resolution_percent = fmax(gate->resolution_percent, change->margin_percent);
  if (is_above && !change->is_real) {
    gate->resolution_percent = fmax(gate->resolution_percent, change->percent);
  }
  if (is_above && change->is_real) gate->excesses[gate->excess_count++] = excess;
  return is_above && change->is_real;
}

static int by_evidence(const void *left, const void *right) {
  const struct excess *a = left, *b = right;
  if (a->row == NULL || b->row == NULL) return (b->row == NULL) - (a->row == NULL);
  if (a->change != b->change) return a->change - b->change;
  return rows_by_evidence(a->row, b->row, a->change);
}

struct gate gate_judge(const struct comparison *comparison, double limit_percent) {
  struct gate gate = {limit_percent,
                      .excesses = allocate(comparison->row_count + 1, sizeof *gate.excesses)};
  if (!sides_are_spans(comparison->sides)) trips(&gate, comparison, (struct excess){0});
  bool has_pair = false;
  for (const struct compared_row *row = comparison->rows;
       row < comparison->rows + comparison->row_count; row++) {
    has_pair |= row->totals[SIDE_A] > 0 && row->totals[SIDE_B] > 0;
    for (int i = 0; i < GATED_CHANGES; i++) {
      if (trips(&gate, comparison, (struct excess){row, i})) break;
    }
  }
  qsort(gate.excesses, gate.excess_count, sizeof *gate.excesses, by_evidence);
  const uint64_t *totals = comparison->total.amounts;
  bool is_empty =
      sides_are_spans(comparison->sides) ? !has_pair : totals[SIDE_A] == 0 || totals[SIDE_B] == 0;
  gate.verdict = is_empty                                  ? GATE_EMPTY
                 : gate.excess_count > 0                   ? GATE_FAILED
                 : gate.resolution_percent > limit_percent ? GATE_UNDECIDED
                                                           : GATE_PASSED;
  return gate;
}

static void tell_excess(const struct gate *gate, const struct comparison *comparison,
                        struct excess excess) {
  const struct change *change = excess_change(comparison, excess);
  bool is_span = sides_are_spans(comparison->sides);
  struct builder what = {0};
  if (excess.row == NULL) {
    builder_add_string(&what, "the total");
  } else {
    add_row_name(&what, comparison, excess.row);
    builder_format(&what, " (%s)", change_name(comparison, excess.change));
  }
  say("failed: %s grew by %.1f%%%s, from %s to %s%s%s; the limit is %g%%",
      builder_text(&what).bytes, change->percent,
      excess.row == NULL || is_span ? "" : " of A's total",
      rate_phrase(comparison, change->rates[SIDE_A]).text,
      rate_phrase(comparison, change->rates[SIDE_B]).text, is_span ? "" : " ",
      is_span ? "" : per_phrases[comparison->sides->per], gate->limit_percent);
  free(what.bytes);
}

static void tell_doubt(const struct gate *gate, const struct comparison *comparison) {
  const char *what = sides_are_spans(comparison->sides) ? "requests" : "samples";
  if (isinf(gate->resolution_percent)) {
    say("undecided: there are too few %s to tell a growth of %g%% from noise; record for longer",
        what, gate->limit_percent);
    return;
  }
  say("undecided: there are too few %s to tell a growth of %g%% from noise, which can hide %.1f%%; "
      "record for longer",
      what, gate->limit_percent, gate->resolution_percent);
}

// Both defaults hide a job that got slower throughout.
static void tell_pass(const struct gate *gate, const struct sides *sides) {
  if (sides_are_spans(sides)) {
    say("passed: nothing grew by more than %g%%", gate->limit_percent);
    return;
  }
  bool is_relative = sides->per == PER_TIME || sides->per == PER_SHARE;
  say("passed: nothing grew by more than %g%% %s%s", gate->limit_percent, per_phrases[sides->per],
      is_relative ? "; for one job run twice, --per run compares what it took" : "");
}

enum status gate_tell(const struct gate *gate, const struct comparison *comparison) {
  const uint64_t *totals = comparison->total.amounts;
  if (gate->verdict == GATE_EMPTY) {
    return FAIL("failed: %s, so there is nothing to hold to --fail-above",
                totals[SIDE_A] == 0   ? "A is empty"
                : totals[SIDE_B] == 0 ? "B is empty"
                                      : "no span is on both sides");
  }
  if (gate->verdict == GATE_PASSED) tell_pass(gate, comparison->sides);
  if (gate->verdict == GATE_UNDECIDED) tell_doubt(gate, comparison);
  if (gate->verdict != GATE_FAILED) return STATUS_DONE;
  for (size_t i = 0; i < gate->excess_count && i < MOST_TOLD; i++) {
    tell_excess(gate, comparison, gate->excesses[i]);
  }
  if (gate->excess_count > MOST_TOLD) {
    say("and %zu more, which --json lists", gate->excess_count - MOST_TOLD);
  }
  return STATUS_FAILED;
}
