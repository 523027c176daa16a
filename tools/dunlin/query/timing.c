#include "tools/dunlin/query/timing.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/options/words.h"
#include "tools/dunlin/query/runs.h"

enum { SHORTEST_IN_PROBES = 5 };

json_t *timing_split_patterns(struct text property) {
  json_t *patterns = json_array();
  for (size_t start = 0, end = 0; start < property.size; start = ++end) {
    while (end < property.size && property.bytes[end] != '\n') end++;
    struct text pattern = {property.bytes + start, end - start};
    if (pattern.size > 0) json_array_append_new(patterns, json_from_text(pattern));
  }
  return patterns;
}

void timing_add_extent(struct builder *line, const json_t *timing) {
  const json_t *patterns = json_object_get(timing, "patterns");
  for (size_t i = 0; i < json_array_size(patterns); i++) {
    if (i > 0) builder_add_string(line, ", ");
    builder_add(line, json_to_text(json_array_get(patterns, i)));
  }
  if (count_at(timing, "methods") == 0) return;
  builder_format(line, "; %s in %s", human_counted(count_at(timing, "methods"), "method").text,
                 human_counted(count_at(timing, "classes"), "class").text);
}

static void add_settings(struct timing *timing, const struct revision *revision) {
  const struct property *clock = revision_property(revision, "time.clock");
  timing->clocks |= clock != NULL && word_is(clock->value, "both") ? CLOCKS_BOTH : CLOCKS_WALL;
  const struct property *property = revision_property(revision, "time.patterns");
  if (property == NULL) return;
  json_t *patterns = timing_split_patterns(property->value);
  for (size_t i = 0; i < json_array_size(patterns); i++) {
    json_object_set_new(timing->patterns, json_string_value(json_array_get(patterns, i)),
                        json_true());
  }
  json_decref(patterns);
}

void timing_add_segment(struct timing *timing, const struct segment *segment, struct range range) {
  for (size_t i = 0; i < segment->revision_count; i++) {
    const struct revision *revision = &segment->revisions[i];
    if (!revision_overlaps(revision, range.from_ns, range.to_ns)) continue;
    if (revision_number(revision, "time.enabled") != 0) add_settings(timing, revision);
  }
  uint64_t ps = run_counter(segment, "time.inner_ps") + run_counter(segment, "time.outer_ps");
  timing->probe_cost_ps = MAX(timing->probe_cost_ps, ps);
  timing->warning.size = 0;
  builder_add(&timing->warning, run_property(segment, "note.time"));
  if (timing->warning.size == 0) {
    builder_add(&timing->warning, run_property(segment, "note.time.unmatched"));
  }
  if (segment->identity.run_id != timing->latest_run) {
    timing->latest_run = segment->identity.run_id;
    timing->lost_in_earlier_runs = timing->lost_durations;
  }
  uint64_t lost = timing->lost_in_earlier_runs + run_counter(segment, "lost.time_durations") +
                  run_counter(segment, "lost.unwritten_durations");
  timing->lost_durations = MAX(timing->lost_durations, lost);
}

static bool is_mark(const struct symbols *symbols, const struct node *node, const char *name) {
  const struct symbol *symbol = &symbols->items[node->symbol];
  return symbol->kind == FRAME_MARK && text_equal(symbol->name, text_of(name));
}

void timing_add_stacks(struct timing *timing, const struct tree *stacks,
                       const struct symbols *symbols) {
  for (size_t id = TREE_ROOT + 1; id < stacks->count; id++) {
    const struct node *node = &stacks->nodes[id], *caller = &stacks->nodes[node->parent];
    if (!values_any(node->self)) continue;
    if (is_mark(symbols, caller, "[truncated]")) {
      timing->has_truncated = true;
      timing->truncated_calls += node->self[TIME_CALLS];
    } else if (is_mark(symbols, caller, "[overflow]") || is_mark(symbols, node, "[overflow]")) {
      timing->has_overflow = true;
      timing->overflow_calls += node->self[TIME_CALLS];
    }
  }
}

void timing_release(struct timing *timing) {
  json_decref(timing->patterns);
  free(timing->warning.bytes);
}

const char *timing_clock_name(const struct timing *timing) {
  return timing->clocks == CLOCKS_MIXED ? "mixed" : timing->clocks == CLOCKS_BOTH ? "both" : "wall";
}

uint64_t timing_shortest_ns(const struct timing *timing) {
  return timing->probe_cost_ps / (1000 / SHORTEST_IN_PROBES);
}

void timing_add_pauses_to_totals(struct tree *tree) {
  for (size_t id = 0; id < tree->count; id++) {
    tree->nodes[id].total[TIME_NS] += tree->nodes[id].total[TIME_GC_NS];
  }
}
