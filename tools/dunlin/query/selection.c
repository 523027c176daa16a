#include "tools/dunlin/query/selection.h"

#include <stdlib.h>

enum { MOST_NAMES_TOLD = 10, MOST_NAMES_LISTED = 20 };

// The ids of the names in the range, those with the most requests first. Free `ids`.
struct name_list {
  uint32_t *ids;
  size_t count;
};

static struct text text_of_name(const struct span_names *names, uint32_t id) {
  return names->symbols->items[names->items[id].symbol].name;
}

static int by_requests(const void *left, const void *right, void *state) {
  const struct span_names *names = state;
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  uint64_t x = names->items[a].threshold.requests, y = names->items[b].threshold.requests;
  return x != y ? (x < y) - (x > y)
                : strcmp(text_of_name(names, a).bytes, text_of_name(names, b).bytes);
}

static struct name_list list_names(struct span_names *names, bool chosen) {
  struct name_list list = {.ids = allocate(names->count, sizeof *list.ids)};
  for (uint32_t id = 1; id < names->count; id++) {
    const struct span_name *name = &names->items[id];
    if (name->is_in_range && name->is_chosen == chosen) list.ids[list.count++] = id;
  }
  qsort_r(list.ids, list.count, sizeof *list.ids, by_requests, names);
  return list;
}

struct phrase selection_threshold(const struct span_selectors *selectors) {
  if (selectors->percentile == 0) return human_duration(selectors->least_ns);
  struct phrase phrase;
  snprintf(phrase.text, sizeof phrase.text, "p%g",
           percent_of(selectors->percentile, WHOLE_IN_MILLIONTHS));
  return phrase;
}

static void describe_name(const struct span_names *names, uint32_t id, struct builder *line) {
  const struct span_selectors *selectors = &names->query->spans;
  const struct threshold *threshold = &names->items[id].threshold;
  builder_add(line, text_of_name(names, id));
  if (selectors->has_threshold) {
    builder_format(line, " slower than %s", selection_threshold(selectors).text);
    if (selectors->percentile != 0)
      builder_format(line, " (%s)", human_duration(threshold->ns).text);
    builder_format(line, ": %s of %s matched", human_count(threshold->matched).text,
                   human_counted(threshold->requests, "request").text);
  } else {
    builder_format(line, ": %s", human_counted(threshold->requests, "request").text);
  }
  builder_format(line, ", %s kept", human_count(threshold->kept).text);
  if (threshold->running > 0) {
    builder_format(line, ", and %s not ended by then", human_count(threshold->running).text);
  }
}

void selection_tell(const struct profile *profile, void (*tell)(void *state, struct text line),
                    void *state) {
  if (profile->survey == NULL) return;
  const struct span_selectors *selectors = &profile->query->spans;
  struct name_list list = list_names(&profile->survey->names, true);
  struct builder line = {0};
  // The counts are of all traces and labels, so beside those only a threshold calls for them.
  if (selects_by_tags(selectors) && !selectors->has_threshold) list.count = 0;
  for (size_t i = 0; i < list.count && i <= MOST_NAMES_TOLD; i++) {
    line.size = 0;
    if (i < MOST_NAMES_TOLD) {
      describe_name(&profile->survey->names, list.ids[i], &line);
    } else {
      builder_format(&line, "and %s, which 'dunlin report --json' lists",
                     human_counted(list.count - i, "more name").text);
    }
    tell(state, builder_text(&line));
  }
  line.size = 0;
  if (profile->orphans > 0) {
    builder_format(&line, "left out %s whose span is not in the recording",
                   human_counted(profile->orphans, "record").text);
    tell(state, builder_text(&line));
  }
  if (profile->exactness.was_counting) {
    tell(state, text_of("what was counted exactly is in no span, and is left out"));
  }
  free(line.bytes);
  free(list.ids);
}

static json_t *patterns_json(const struct patterns *patterns) {
  json_t *array = json_array();
  for (size_t i = 0; i < patterns->count; i++) {
    json_array_append_new(array, json_from_text(text_of(patterns->items[i])));
  }
  return array;
}

json_t *selection_json(const struct profile *profile) {
  if (profile->survey == NULL) return json_null();
  const struct span_selectors *selectors = &profile->query->spans;
  struct span_names *names = &profile->survey->names;
  struct name_list list = list_names(names, true);
  json_t *each = json_array();
  for (size_t i = 0; i < list.count; i++) {
    const struct threshold *threshold = &names->items[list.ids[i]].threshold;
    json_array_append_new(
        each,
        json_pack("{so so so so so so}", "name", json_from_text(text_of_name(names, list.ids[i])),
                  "threshold_ns", json_from_count(threshold->ns), "requests",
                  json_from_count(threshold->requests), "matched",
                  json_from_count(threshold->matched), "kept", json_from_count(threshold->kept),
                  "running", json_from_count(threshold->running)));
  }
  free(list.ids);
  bool is_duration = selectors->has_threshold && selectors->percentile == 0;
  return json_pack(
      "{so so so so? so? so so}", "spans", patterns_json(&selectors->names), "traces",
      patterns_json(&selectors->traces), "labels", patterns_json(&selectors->labels), "percentile",
      selectors->percentile != 0 ? json_real(percent_of(selectors->percentile, WHOLE_IN_MILLIONTHS))
                                 : NULL,
      "slower_than_ns", is_duration ? json_from_count(selectors->least_ns) : NULL, "names", each,
      "orphans", json_from_count(profile->orphans));
}

static void say_which_names_exist(struct span_names *names) {
  struct name_list list = list_names(names, false);
  struct builder line = {0};
  for (size_t i = 0; i < list.count && i < MOST_NAMES_LISTED; i++) {
    builder_add_string(&line, i > 0 ? ", " : "");
    builder_add(&line, text_of_name(names, list.ids[i]));
  }
  if (list.count > MOST_NAMES_LISTED) {
    builder_format(&line, " and %zu more", list.count - MOST_NAMES_LISTED);
  }
  if (list.count == 0) {
    say("there are no spans in this part of the recording");
  } else {
    say("no span's name matches; there %s %s", list.count == 1 ? "is only" : "are",
        builder_text(&line).bytes);
  }
  free(line.bytes);
  free(list.ids);
}

bool selection_explain_emptiness(const struct profile *profile) {
  const struct span_selectors *selectors = &profile->query->spans;
  struct span_survey *survey = profile->survey;
  if (survey == NULL || span_selectors_given(selectors) == NULL) return false;
  bool has_name = false, has_match = false;
  for (size_t id = 1; id < survey->names.count; id++) {
    const struct span_name *name = &survey->names.items[id];
    has_name |= name->is_chosen && name->is_in_range;
    has_match |= name->threshold.matched + name->threshold.running > 0;
  }
  uint32_t unseen = tags_wanted(selectors) & ~survey->tags_seen;
  if (!has_name) {
    say_which_names_exist(&survey->names);
  } else if (unseen != 0) {
    say("no kept span has this %s; a span is kept only if it was sampled or among the slowest",
        unseen & TAG_TRACE ? "trace" : "label");
  } else if (!has_match) {
    say("no request was that slow; 'dunlin report --event span' shows how long they took");
  } else if (profile->query->event == &events[EVENT_SPAN]) {
    say("no span has all that was asked for");
  } else {
    say("the chosen requests have no %s%s", profile->query->event->missing,
        profile->query->includes.count > 0 || profile->chooses_threads ? " that match" : "");
  }
  return true;
}
