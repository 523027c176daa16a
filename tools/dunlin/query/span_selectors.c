#include "tools/dunlin/query/span_selectors.h"

#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/human.h"

enum { SPAN, SLOWER_THAN, TRACE, SPAN_LABEL };

static const struct flag flags[] = {
    [SPAN] = {"span", "PATTERN", .help = "Only within spans of this name: Api.handle; repeatable"},
    [SLOWER_THAN] = {"slower-than", "DURATION|PERCENTILE",
                     .help = "Only within spans this slow: 50ms, or p99 of each name"},
    [TRACE] = {"trace", "ID", .help = "Only within spans of this trace; repeatable"},
    [SPAN_LABEL] = {"span-label", "KEY:VALUE",
                    .help = "Only within spans that have every label given"},
    {.name = NULL},
};

static bool set_percentile(struct span_selectors *selectors, struct text digits,
                           struct refusal *refusal) {
  uint64_t share;
  if (quantity_parse(QUANTITY_SHARE, digits, &share) != QUANTITY_OK || share == 0 ||
      share > WHOLE_IN_MILLIONTHS) {
    return refuse(refusal, word_is(digits, "999") ? "p99.9" : "p99",
                  "expected a percentile above 0 and up to 100");
  }
  selectors->percentile = (uint32_t)share;
  return true;
}

static bool set_threshold(struct span_selectors *selectors, const char *value,
                          struct refusal *refusal) {
  static const struct quantity_range any_length = {QUANTITY_DURATION, 0, INT64_MAX, NS_PER_MS};
  struct text typed = word_trim(text_of(value));
  selectors->has_threshold = true;
  selectors->percentile = 0;
  selectors->least_ns = 0;
  if (typed.size > 0 && (typed.bytes[0] == 'p' || typed.bytes[0] == 'P')) {
    return set_percentile(selectors, (struct text){typed.bytes + 1, typed.size - 1}, refusal);
  }
  if (word_is(typed, "0")) return true;
  if (typed.size == 0 || typed.bytes[typed.size - 1] == '%' ||
      !(is_digit(typed.bytes[0]) || typed.bytes[0] == '.')) {
    return refuse(refusal, "p99", "expected a duration such as 50ms, or a percentile");
  }
  return value_in_range(value, &any_length, &selectors->least_ns, refusal);
}

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct span_selectors *selectors = target;
  if (index == SLOWER_THAN) return set_threshold(selectors, value, refusal);
  if (*value == '\0' || (index == SPAN_LABEL && strpbrk(value, ":=") == NULL)) {
    return refuse(refusal, "", "expected %s", flags[index].argument);
  }
  if (index == SPAN_LABEL && selectors->labels.count == MOST_SPAN_LABELS) {
    return refuse(refusal, "", "at most %d labels can be given", MOST_SPAN_LABELS);
  }
  struct patterns *const lists[] = {
      [SPAN] = &selectors->names, [TRACE] = &selectors->traces, [SPAN_LABEL] = &selectors->labels};
  patterns_add(lists[index], value);
  return true;
}

const char *span_selectors_given(const struct span_selectors *selectors) {
  if (selectors->names.count > 0) return "--span";
  if (selectors->has_threshold && !selectors->is_threshold_implied) return "--slower-than";
  if (selectors->traces.count > 0) return "--trace";
  return selectors->labels.count > 0 ? "--span-label" : NULL;
}

struct flag_set span_flags(struct span_selectors *selectors) {
  return (struct flag_set){"Which requests", flags, apply, selectors};
}

static bool turn_down(void *reason, int index, const char *value, struct refusal *refusal) {
  (void)index, (void)value;
  return refuse(refusal, "", "%s; only report and export choose requests", (const char *)reason);
}

struct flag_set span_flags_refused(const char *reason) {
  return (struct flag_set){NULL, flags, turn_down, (void *)reason};
}

void span_selectors_imply_threshold(struct span_selectors *selectors) {
  if (selectors->has_threshold || selects_by_tags(selectors)) return;
  selectors->has_threshold = selectors->is_threshold_implied = true;
  selectors->percentile = P99;
}

void span_selectors_release(struct span_selectors *selectors) {
  free(selectors->names.items);
  free(selectors->traces.items);
  free(selectors->labels.items);
}
