#include <math.h>

#include "tools/dunlin/compare/writers.h"
#include "tools/dunlin/query/naming.h"

// JSON has no NaN or infinity.
static json_t *number(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

static json_t *describe_change(const struct change *change) {
  return json_pack("{so so so so so so sb}", "a", number(change->rates[SIDE_A]), "b",
                   number(change->rates[SIDE_B]), "a_amount",
                   json_from_count(change->amounts[SIDE_A]), "b_amount",
                   json_from_count(change->amounts[SIDE_B]), "change_percent",
                   number(change->percent), "noise_percent", number(change->margin_percent),
                   "significant", change->is_real);
}

static json_t *describe_side(const struct sides *sides, const struct side *side) {
  const struct profile *profile = &side->profile;
  bool has_times = !side->query.is_of_file;
  return json_pack("{so ss? ss? so so so? so}", "path", json_from_text(text_of(side->scope.path)),
                   "from", has_times ? human_instant(profile->range.from_ns).text : NULL, "to",
                   has_times ? human_instant(profile->range.to_ns).text : NULL, "total_values",
                   query_values_json(&side->query, profile->totals), "on_ns",
                   has_times ? json_from_count(profile->coverage.on_ns) : json_null(), "requests",
                   sides->per == PER_REQUEST ? json_from_count(side->requests) : NULL, "divisor",
                   number(side->exposure));
}

static json_t *describe_gate(const struct comparison *comparison, const struct gate *gate) {
  static const char *const verdicts[] = {"passed", "undecided", "failed", "empty"};
  if (gate == NULL) return json_null();
  json_t *excesses = json_array();
  for (size_t i = 0; i < gate->excess_count; i++) {
    struct excess excess = gate->excesses[i];
    json_array_append_new(
        excesses,
        json_pack(
            "{so? ss so}", "name",
            excess.row != NULL ? json_from_text(row_symbol(comparison, excess.row)->name) : NULL,
            "measure", excess.row != NULL ? change_name(comparison, excess.change) : "total",
            "change_percent", number(excess_change(comparison, excess)->percent)));
  }
  return json_pack("{ss sf so so}", "verdict", verdicts[gate->verdict], "limit_percent",
                   gate->limit_percent, "resolution_percent", number(gate->resolution_percent),
                   "exceeded", excesses);
}

static json_t *describe_row(const struct comparison *comparison, const struct compared_row *row) {
  const struct symbol *symbol = row_symbol(comparison, row);
  json_t *object =
      json_pack("{so ss sb sb}", "name", json_from_text(symbol->name), "kind",
                symbol->kind == SYMBOL_GROUP ? "thread" : frame_kind_name(symbol->kind), "new",
                row->totals[SIDE_A] == 0, "gone", row->totals[SIDE_B] == 0);
  bool is_span = sides_are_spans(comparison->sides);
  if (is_span) {
    json_object_set_new(object, "a_count", json_from_count(row->totals[SIDE_A]));
    json_object_set_new(object, "b_count", json_from_count(row->totals[SIDE_B]));
  }
  for (int i = 0; i < comparison->change_count; i++) {
    json_object_set_new(
        object, is_span ? quantiles[QUANTILE_MEDIAN + i].json_name : change_name(comparison, i),
        describe_change(&row->changes[i]));
  }
  return object;
}

void comparison_write_json(FILE *out, const struct comparison *comparison,
                           const struct gate *gate) {
  const struct sides *sides = comparison->sides;
  fputc('{', out);
  json_write(
      out,
      json_pack("{ss? ss ss ss so so so sf sO so}", "event",
                sides->each[SIDE_A].query.has_unknown_unit ? NULL : sides->query.event->name,
                "value", sides_value_type(sides)->name, "level", level_names[sides->query.level],
                "per", per_names[sides->per], "a", describe_side(sides, &sides->each[SIDE_A]), "b",
                describe_side(sides, &sides->each[SIDE_B]), "total",
                describe_change(&comparison->total), "deviations", comparison->deviations, "notes",
                sides->notes, "gate", describe_gate(comparison, gate)),
      JSON_EMBED);
  fputs(", \"rows\": [", out);
  const char *separator = "\n";
  for (size_t i = 0; i < comparison->row_count && !ferror(out); i++) {
    if (!row_reaches_cutoff(comparison, &comparison->rows[i])) continue;
    fputs(separator, out);
    json_write(out, describe_row(comparison, &comparison->rows[i]), 0);
    separator = ",\n";
  }
  fputs("\n]}\n", out);
}
