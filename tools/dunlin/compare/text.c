#include <math.h>
#include <stdlib.h>

#include "tools/dunlin/compare/wording.h"
#include "tools/dunlin/compare/writers.h"
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/cell.h"
#include "tools/dunlin/views/report.h"

enum { CHANGE_WIDTH = 8, RATE_WIDTH = 9, MOST_SPANS_SHOWN = 30 };

// Why a row is shown. Each table has them in this order.
enum reason { REAL_SELF, REAL_TOTAL, ONLY_NOISE, REASONS };

static const size_t MOST_SHOWN[REASONS] = {20, 10, 5};
static const double LEAST_NOISE_SHOWN_PERCENT = 0.5;

static void write_side(FILE *out, const struct comparison *comparison, int index) {
  const struct side *side = &comparison->sides->each[index];
  const struct profile *profile = &side->profile;
  fprintf(out, "%-10s", side_letter(index));
  printable_write(out,
                  text_of(side->query.is_of_file ? side->recording.file->name : side->scope.path));
  if (!side->query.is_of_file) {
    fprintf(out, ", %s",
            query_is_of_state(&side->query)
                ? human_moment(profile->census.moment_ns).text
                : human_range(profile->range.from_ns, profile->range.to_ns).text);
  }
  fprintf(out, "\n%10s%s", "", query_amounts(&side->query, profile->totals).text);
  if (comparison->sides->per == PER_TIME) {
    fprintf(out, ", over %s", human_duration((uint64_t)(side->exposure * NS_PER_SECOND)).text);
  } else if (comparison->sides->per == PER_REQUEST) {
    fprintf(out, ", over %s", human_counted(side->requests, "request").text);
  }
  fputc('\n', out);
}

static void write_total(FILE *out, const struct comparison *comparison) {
  const struct change *total = &comparison->total;
  if (comparison->sides->per == PER_SHARE) return;
  if (sides_are_spans(comparison->sides)) {
    fprintf(out, "Rate      %s → %s a second\n", human_rate(total->rates[SIDE_A]).text,
            human_rate(total->rates[SIDE_B]).text);
    return;
  }
  fprintf(out, "Total     %s → %s %s: %s", rate_phrase(comparison, total->rates[SIDE_A]).text,
          rate_phrase(comparison, total->rates[SIDE_B]).text, per_phrases[comparison->sides->per],
          change_phrase(total).text);
  if (total->margin_percent > 0) {
    fprintf(out, ", %s the noise of about ±%.1f%%", total->is_real ? "beyond" : "within",
            total->margin_percent);
  }
  fputc('\n', out);
}

static void write_heading(FILE *out, const struct comparison *comparison) {
  const struct sides *sides = comparison->sides;
  if (sides->each[SIDE_A].query.has_unknown_unit) {
    fprintf(out, "Stacks of A and B, %s\n", per_phrases[sides->per]);
  } else if (sides_are_spans(sides)) {
    fputs("Spans of A and B\n", out);
  } else {
    fprintf(out, "%s of A and B: %s %s\n", sides->query.event->title, sides_value_type(sides)->name,
            per_phrases[sides->per]);
  }
  for (int i = 0; i < SIDES; i++) write_side(out, comparison, i);
  write_filter(out, "Threads", &sides->scope.threads);
  write_filter(out, "With", &sides->query.includes);
  write_filter(out, "Without", &sides->query.excludes);
  write_filter(out, "Requests", &sides->query.spans.names);
  write_total(out, comparison);
  struct builder line = {0};
  for (size_t i = 0; i < json_array_size(sides->notes); i++) {
    builder_add(&line, json_to_text(json_array_get(sides->notes, i)));
    write_headed(out, "Note", &line);
  }
  free(line.bytes);
}

static void write_headings(FILE *out, const struct comparison *comparison, const char *last) {
  static const char *const stack_headings[MOST_CHANGES] = {"Self", "Total", ""};
  for (int i = 0; i < comparison->change_count; i++) {
    cell_write(out, CHANGE_WIDTH,
               sides_are_spans(comparison->sides) ? change_name(comparison, i) : stack_headings[i]);
    for (int side = 0; side < SIDES; side++) cell_write(out, RATE_WIDTH, side_letter(side));
  }
  fprintf(out, "%s\n", last);
}

static void write_row(FILE *out, const struct comparison *comparison,
                      const struct compared_row *row) {
  bool is_paired = row->totals[SIDE_A] > 0 && row->totals[SIDE_B] > 0;
  for (int i = 0; i < comparison->change_count; i++) {
    const struct change *change = &row->changes[i];
    cell_write(out, CHANGE_WIDTH,
               is_paired || !sides_are_spans(comparison->sides) ? change_phrase(change).text : "-");
    for (int side = 0; side < SIDES; side++) {
      cell_write(
          out, RATE_WIDTH,
          change->amounts[side] > 0 ? rate_phrase(comparison, change->rates[side]).text : "-");
    }
  }
  struct builder name = {0};
  add_row_name(&name, comparison, row);
  printable_write(out, builder_text(&name));
  free(name.bytes);
  fputs(is_paired ? "\n" : row->totals[SIDE_A] == 0 ? " (new)\n" : " (gone)\n", out);
}

static enum reason reason_for(const struct compared_row *row) {
  return row->changes[CHANGE_SELF].is_real    ? REAL_SELF
         : row->changes[CHANGE_TOTAL].is_real ? REAL_TOTAL
                                              : ONLY_NOISE;
}

static const struct change *leading_change(const struct compared_row *row) {
  bool by_total = reason_for(row) == REAL_TOTAL || change_size(&row->changes[CHANGE_SELF]) == 0;
  return &row->changes[by_total ? CHANGE_TOTAL : CHANGE_SELF];
}

// The rows come in the order of their selves.
static int by_reason(const void *left, const void *right) {
  const struct compared_row *a = *(const struct compared_row *const *)left;
  const struct compared_row *b = *(const struct compared_row *const *)right;
  if (reason_for(a) != reason_for(b)) return (int)reason_for(a) - (int)reason_for(b);
  return reason_for(a) == REAL_TOTAL ? rows_by_evidence(a, b, CHANGE_TOTAL) : (a > b) - (a < b);
}

static bool is_shown(const struct comparison *comparison, const struct compared_row *row,
                     size_t earlier) {
  if (comparison->sides->query.has_cutoff) return row_reaches_cutoff(comparison, row);
  enum reason reason = reason_for(row);
  bool is_tiny = fabs(row->changes[CHANGE_SELF].percent) < LEAST_NOISE_SHOWN_PERCENT;
  return earlier < MOST_SHOWN[reason] && !(reason == ONLY_NOISE && is_tiny);
}

struct tally {
  size_t shown, real, hidden, hidden_real;
};

static void write_table(FILE *out, const struct comparison *comparison, bool has_grown,
                        struct tally *tally) {
  const struct compared_row **rows = allocate(comparison->row_count, sizeof *rows);
  size_t count = 0, shown[REASONS] = {0}, shown_before = tally->shown;
  for (size_t i = 0; i < comparison->row_count; i++) {
    double size = change_size(leading_change(&comparison->rows[i]));
    if (has_grown ? size > 0 : size < 0) rows[count++] = &comparison->rows[i];
  }
  qsort(rows, count, sizeof *rows, by_reason);
  for (size_t i = 0; i < count && !ferror(out); i++) {
    enum reason reason = reason_for(rows[i]);
    tally->real += reason != ONLY_NOISE;
    if (!is_shown(comparison, rows[i], shown[reason])) {
      tally->hidden++;
      tally->hidden_real += reason != ONLY_NOISE;
      continue;
    }
    if (tally->shown++ == shown_before) {
      fputs(has_grown ? "\nGrew\n" : "\nShrank\n", out);
      write_headings(out, comparison, level_headings[comparison->sides->query.level]);
    }
    shown[reason]++;
    write_row(out, comparison, rows[i]);
  }
  free(rows);
}

static void write_stacks(FILE *out, const struct comparison *comparison) {
  struct tally tally = {0};
  write_table(out, comparison, true, &tally);
  write_table(out, comparison, false, &tally);
  fputc('\n', out);
  if (tally.real == 0) {
    fprintf(out, "No %s changed%s.\n", level_names[comparison->sides->query.level],
            tally.shown + tally.hidden > 0 ? " by more than sampling noise" : "");
  }
  if (tally.shown > 0)
    fputs("Changes are shares of A's total, and ~ marks those within sampling noise.\n", out);
  if (tally.hidden > 0) {
    fprintf(out, "Not shown: %s, %s of them beyond noise. --cutoff 0 shows all.\n",
            human_counted(tally.hidden, "smaller change").text,
            tally.hidden_real > 0 ? human_count(tally.hidden_real).text : "none");
  }
}

static void write_spans(FILE *out, const struct comparison *comparison) {
  size_t shown = 0;
  fputc('\n', out);
  write_headings(out, comparison, "Span");
  for (size_t i = 0; i < comparison->row_count; i++) {
    const struct compared_row *row = &comparison->rows[i];
    if (comparison->sides->query.has_cutoff
            ? !row_reaches_cutoff(comparison, row)
            : shown >= MOST_SPANS_SHOWN && reason_for(row) == ONLY_NOISE) {
      continue;
    }
    write_row(out, comparison, row);
    shown++;
  }
  fputs("\n~ marks changes that chance could explain.\n", out);
  if (shown < comparison->row_count) {
    fprintf(out, "Not shown: %s. --cutoff 0 shows all.\n",
            human_counted(comparison->row_count - shown, "name").text);
  }
}

void comparison_write_text(FILE *out, const struct comparison *comparison) {
  write_heading(out, comparison);
  (sides_are_spans(comparison->sides) ? write_spans : write_stacks)(out, comparison);
}
