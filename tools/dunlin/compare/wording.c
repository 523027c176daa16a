#include "tools/dunlin/compare/wording.h"

#include <math.h>

struct phrase rate_phrase(const struct comparison *comparison, double rate) {
  const struct value_type *type = sides_value_type(comparison->sides);
  uint64_t whole = rate < 0x1p63 ? (uint64_t)llround(rate) : UINT64_MAX;
  if (sides_are_spans(comparison->sides)) return human_duration(whole);
  if (comparison->sides->per == PER_SHARE) {
    return human_share((uint64_t)ceil(rate * NS_PER_SECOND), NS_PER_SECOND);
  }
  bool is_fraction = type->format == human_count && comparison->sides->per != PER_RUN && rate > 0;
  return is_fraction ? human_rate(rate) : type->format(whole);
}

struct phrase change_phrase(const struct change *change) {
  struct phrase phrase = {"-"};
  double size = change_size(change);
  const char *mark = change->is_real ? "" : "~";
  if (size == 0) return change->rates[SIDE_A] > 0 ? (struct phrase){"same"} : phrase;
  if (isnan(change->percent)) {
    snprintf(phrase.text, sizeof phrase.text, "%s%s", mark, size > 0 ? "more" : "less");
  } else {
    int digits = fabs(change->percent) < 0.05 ? 2 : fabs(change->percent) < 999.95;
    snprintf(phrase.text, sizeof phrase.text, "%s%+.*f%%", mark, digits, change->percent);
  }
  return phrase;
}

void add_row_name(struct builder *name, const struct comparison *comparison,
                  const struct compared_row *row) {
  const struct symbol *symbol = row_symbol(comparison, row);
  enum event_kind event = kind_of(comparison->sides->query.event);
  if (symbol->kind == SYMBOL_GROUP) builder_add_string(name, "thread ");
  if (symbol->kind == FRAME_CLASS && event == EVENT_LOCK) builder_add_string(name, "lock ");
  if (symbol->kind == FRAME_CLASS && (event == EVENT_ALLOC || event == EVENT_LIVE)) {
    builder_add_string(name, "new ");
  }
  builder_add(name, symbol->name);
}

// Symbols are numbered as the stacks first show them, from the root.
int rows_by_evidence(const struct compared_row *a, const struct compared_row *b, int change) {
  double x = a->changes[change].distance, y = b->changes[change].distance;
  if (x != y) return x < y ? 1 : -1;
  return (a->symbol < b->symbol) - (a->symbol > b->symbol);
}
