// What a run says about exact timing, as JSON.
#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/info/info.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/timing.h"

static const char SKIPPED[] = "time.skipped.";

static const struct property *find_list(const struct segment *segment, struct text key) {
  for (size_t i = 0; i < segment->list_count; i++) {
    if (text_equal(segment->lists[i].key, key)) return &segment->lists[i];
  }
  return NULL;
}

// A list's first line is the reason, and each further one a name.
static void add_list(json_t *skipped, struct text list) {
  for (size_t start = 0, end = 0; start < list.size; start = ++end) {
    while (end < list.size && list.bytes[end] != '\n') end++;
    struct text line = {list.bytes + start, end - start};
    if (start == 0) {
      json_object_set_new(skipped, "reason", json_from_text(line));
    } else if (line.size > 0) {
      json_array_append_new(json_object_get(skipped, "names"), json_from_text(line));
    }
  }
}

// A long list goes on under its key with `.1`, `.2` and so on.
static json_t *describe_skipped(const struct segment *segment, struct text kind, uint64_t count) {
  json_t *skipped = json_pack("{so so so s[]}", "kind", json_from_text(kind), "reason",
                              json_from_text(kind), "count", json_from_count(count), "names");
  struct builder key = {0};
  for (size_t part = 0; part <= segment->list_count; part++) {
    key.size = 0;
    builder_format(&key, "%s%s", SKIPPED, kind.bytes);
    if (part > 0) builder_format(&key, ".%zu", part);
    const struct property *list = find_list(segment, builder_text(&key));
    if (list == NULL && part > 1) break;
    if (list != NULL) add_list(skipped, list->value);
  }
  free(key.bytes);
  return skipped;
}

json_t *info_describe_skipped(const struct segment *segment) {
  json_t *all = json_array();
  for (size_t i = 0; i < segment->counter_count; i++) {
    struct counter counter = segment->counters[i];
    if (counter.value == 0 || !word_take(&counter.name, SKIPPED)) continue;
    json_array_append_new(all, describe_skipped(segment, counter.name, counter.value));
  }
  return all;
}

static json_t *hit_percent(const struct segment *segment, const char *lookups, const char *misses) {
  uint64_t all = run_counter(segment, lookups), missed = run_counter(segment, misses);
  return all > 0 ? json_real(percent_of(all > missed ? all - missed : 0, all)) : json_null();
}

static double ns_of(const struct segment *segment, const char *picoseconds) {
  return (double)run_counter(segment, picoseconds) / 1000;
}

static json_t *text_or_null(struct text text) {
  return text.size > 0 ? json_from_text(text) : json_null();
}

// The settings stay those of the last time that timing was on.
static void update_settings(json_t *timing, const struct revision *revision) {
  const struct property *patterns = revision_property(revision, "time.patterns");
  const struct property *clock = revision_property(revision, "time.clock");
  json_object_update_new(
      timing, json_pack("{so so}", "patterns",
                        timing_split_patterns(patterns != NULL ? patterns->value : text_of("")),
                        "clock", json_from_text(clock != NULL ? clock->value : text_of("wall"))));
}

json_t *info_describe_timing(const struct segment *segment, json_t *before) {
  static const char *const counts[] = {"classes", "methods", "repaired_exits", "peak_depth",
                                       "longest_switch_ns"};
  bool was_on = json_is_object(before) || segment->totals[EVENT_TIME].records > 0;
  json_t *timing =
      json_is_object(before) ? json_incref(before) : json_pack("{s[] sn}", "patterns", "clock");
  for (size_t i = 0; i < segment->revision_count; i++) {
    if (revision_number(&segment->revisions[i], "time.enabled") == 0) continue;
    update_settings(timing, &segment->revisions[i]);
    was_on = true;
  }
  if (!was_on) {
    json_decref(timing);
    return json_null();
  }
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
    struct phrase name;
    snprintf(name.text, sizeof name.text, "time.%s", counts[i]);
    json_object_set_new(timing, counts[i], json_from_count(run_counter(segment, name.text)));
  }
  json_object_update_new(
      timing,
      json_pack(
          "{sb so so so so so s{sf sf sf sf}}", "enabled", run_number(segment, "time.enabled") != 0,
          "stamps", text_or_null(run_property(segment, "time.stamps")), "unmatched",
          text_or_null(run_property(segment, "note.time.unmatched")), "skipped",
          info_describe_skipped(segment), "context_hit_percent",
          hit_percent(segment, "time.context_lookups", "time.context_misses"), "stack_hit_percent",
          hit_percent(segment, "time.stack_lookups", "time.stack_misses"), "probe", "inner_ns",
          ns_of(segment, "time.inner_ps"), "outer_ns", ns_of(segment, "time.outer_ps"),
          "cpu_inner_ns", ns_of(segment, "time.cpu_inner_ps"), "cpu_outer_ns",
          ns_of(segment, "time.cpu_outer_ps")));
  return timing;
}
