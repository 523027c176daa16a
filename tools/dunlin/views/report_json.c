// Rows come as a flat list that names each one's parent, since JSON readers refuse deep nesting.
// They are written one by one, so memory does not grow with the output.
#include <stdlib.h>

#include "tools/dunlin/query/naming.h"
#include "tools/dunlin/query/selection.h"
#include "tools/dunlin/views/report.h"
#include "tools/dunlin/views/timed_row.h"

static json_t *keys_of(json_t *object) {
  json_t *keys = json_array();
  const char *key;
  json_t *value;
  json_object_foreach(object, key, value) json_array_append_new(keys, json_string(key));
  return keys;
}

static json_t *describe_groups(const struct profile *profile) {
  const struct node *nodes = profile->tree.nodes;
  json_t *groups = json_array();
  if (profile->query->grouping == BY_NOTHING) return groups;
  for (uint32_t group = nodes[TREE_ROOT].first_child; group != NO_NODE;
       group = nodes[group].next_sibling) {
    json_array_append_new(
        groups,
        json_pack("{so so so}", "name", json_from_text(profile_symbol(profile, group)->name),
                  "total", json_from_count(profile_total(profile, group)), "total_values",
                  query_values_json(profile->query, nodes[group].total)));
  }
  return groups;
}

static json_t *describe_timing(const struct profile *profile) {
  const struct timing *timing = &profile->timing;
  if (profile->query->is_estimate) return json_null();
  return json_pack("{so ss sf so so so so so}", "patterns", keys_of(timing->patterns), "clock",
                   timing_clock_name(timing), "probe_cost_ns", (double)timing->probe_cost_ps / 1000,
                   "removed_ns",
                   json_from_count(profile->tree.nodes[TREE_ROOT].total[TIME_PROBE_NS]),
                   "too_short_below_ns", json_from_count(timing_shortest_ns(timing)),
                   "truncated_calls", json_from_count(timing->truncated_calls), "overflow_calls",
                   json_from_count(timing->overflow_calls), "lost_durations",
                   json_from_count(timing->lost_durations));
}

static json_t *describe_state(const struct profile *profile) {
  const struct census *census = &profile->census;
  return json_pack("{ss so so so so}", "at", human_instant(census->moment_ns).text, "runs",
                   json_from_count(census->runs), "switched_off",
                   json_from_count(census->switched_off), "ended", json_from_count(census->earlier),
                   "left_out", json_from_count(census->left_out));
}

json_t *report_describe_omitted(double cutoff_percent, struct omitted omitted) {
  return json_pack("{sf so so so}", "cutoff_percent", cutoff_percent, "rows",
                   json_from_count(omitted.rows), "groups", json_from_count(omitted.groups),
                   "value", json_from_count(omitted.self));
}

static void describe_as_file(const struct query *query, json_t *head) {
  json_object_update_new(
      head,
      json_pack("{ss? ss sn sn s[]}", "event", query->has_unknown_unit ? NULL : query->event->name,
                "value", query_value_type(query, query->value)->name, "from", "to", "jvms"));
  static const char *const unknown[] = {"exact", "state", "generations", "threshold_ns"};
  for (size_t i = 0; i < sizeof unknown / sizeof *unknown; i++) json_object_del(head, unknown[i]);
}

json_t *report_describe(const struct report *report) {
  const struct profile *profile = report->profile;
  const struct query *query = profile->query;
  json_t *head =
      json_pack("{ss ss ss ss ss? ss ss}", "view", report->view->name, "event",
                query->is_estimate ? events[EVENT_TIME].name : query->event->name, "value",
                query->event->values[query->value].name, "level", level_names[query->level], "by",
                grouping_names[query->grouping], "from", human_instant(profile->range.from_ns).text,
                "to", human_instant(profile->range.to_ns).text);
  if (query_is_about_time(query)) {
    json_object_set_new(head, "estimated", json_boolean(query->is_estimate));
    json_object_set_new(head, "timing", describe_timing(profile));
  }
  if (query->event->exact_property != NULL) exactness_add_to_json(&profile->exactness, head);
  if (query_levels(query) != NULL) json_object_set_new(head, "state", describe_state(profile));
  if (query->event == &events[EVENT_LIVE]) {
    json_object_set_new(head, "generations", json_from_count(profile->totals[LIVE_GENERATION]));
  }
  if (query->event == &events[EVENT_LOCK]) {
    json_object_set_new(head, "threshold_ns", json_from_count(profile->lock_threshold_ns));
  }
  json_object_set_new(head, "jvms", keys_of(profile->runs));
  json_object_set_new(head, "engines", keys_of(profile->engines));
  json_object_set_new(head, "interval", json_from_count(profile->coverage.shortest_interval));
  json_object_set_new(head, "longest_interval",
                      json_from_count(profile->coverage.longest_interval));
  json_object_set_new(head, "off_ns", json_from_count(profile->coverage.off_ns));
  json_object_set_new(head, "gaps_ns", json_from_count(profile->gaps_ns));
  json_object_set_new(head, "frames",
                      query->frames != 0 ? json_integer(query->frames) : json_null());
  json_object_set_new(head, "total", json_from_count(profile->totals[query->value]));
  json_object_set_new(head, "total_values", query_values_json(query, profile->totals));
  json_object_set_new(head, "has_losses", json_boolean(profile->has_losses));
  json_object_set_new(head, "has_damage", json_boolean(profile->damage_count > 0));
  json_object_set_new(head, "omitted",
                      report_describe_omitted(report->arrangement.cutoff_percent, report->omitted));
  json_object_set_new(head, "selection", selection_json(profile));
  json_object_set_new(head, "groups", describe_groups(profile));
  if (query->is_of_file) describe_as_file(query, head);
  return head;
}

static void add_values(json_t *row, const char *const keys[3], const struct profile *profile,
                       const uint64_t values[ROW_VALUES], uint32_t group) {
  uint64_t value = values[profile->query->value];
  json_object_set_new(row, keys[0], json_from_count(value));
  json_object_set_new(row, keys[1], json_real(percent_of(value, profile_total(profile, group))));
  json_object_set_new(row, keys[2], query_values_json(profile->query, values));
}

json_t *report_describe_latency(const struct latency *latency) {
  if (latency == NULL) return json_null();
  json_t *object = json_pack("{so}", "count", json_from_count(latency->count));
  for (int i = 0; i < QUANTILES; i++) {
    json_object_set_new(object, quantiles[i].json_name, json_from_count(latency->ns[i]));
  }
  return object;
}

static void add_timing(json_t *row, const struct report *report, uint32_t id, uint32_t group) {
  const struct profile *profile = report->profile;
  struct timed_row timed = timed_row_describe(profile, group, id);
  const struct symbol *method = &profile->symbols.items[timed.method];
  if (method->descriptor.size > 0) {
    json_object_set_new(row, "method",
                        json_from_text((struct text){method->name.bytes, method->method_size}));
    json_object_set_new(row, "descriptor", json_from_text(method->descriptor));
  }
  bool has_latency = report_has_latency(report) && profile->tree.nodes[id].parent == group;
  json_object_update_new(
      row, json_pack("{so? so? sb sb sb so}", "calls",
                     profile->query->is_estimate ? NULL : json_from_count(timed.calls), "mean_ns",
                     timed.has_mean ? json_from_count(timed.mean_ns) : NULL, "too_short",
                     timed.marks & ROW_TOO_SHORT, "mostly_probes", timed.marks & ROW_MOSTLY_PROBES,
                     "running", timed.marks & ROW_RUNNING, "latency",
                     report_describe_latency(has_latency ? timed.latency : NULL)));
}

static json_t *describe_row(const struct report *report, uint32_t id, uint32_t group) {
  static const char *const self_keys[] = {"self", "self_percent", "self_values"};
  static const char *const total_keys[] = {"total", "total_percent", "total_values"};
  const struct profile *profile = report->profile;
  const struct symbol *symbol = profile_symbol(profile, id);
  const struct node *node = &profile->tree.nodes[id];
  json_t *row = json_pack("{so ss}", "name", json_from_text(symbol->name), "kind",
                          frame_kind_name(symbol->kind));
  if (symbol->file.size > 0) json_object_set_new(row, "file", json_from_text(symbol->file));
  if (symbol->line != 0) json_object_set_new(row, "line", json_integer(symbol->line));
  if (profile->query->grouping != BY_NOTHING) {
    json_object_set_new(row, "group", json_from_text(profile_symbol(profile, group)->name));
  }
  if (report->view->has_self) add_values(row, self_keys, profile, node->self, group);
  uint32_t whole = group;
  if (report->view->has_titles) {
    for (whole = id; profile->tree.nodes[whole].parent != group;)
      whole = profile->tree.nodes[whole].parent;
  }
  add_values(row, total_keys, profile, node->total, whole);
  if (profile->query->event == &events[EVENT_LIVE] && !profile->query->is_of_file) {
    json_object_set_new(row, "generations", json_from_count(node->total[LIVE_GENERATION]));
  }
  if (query_is_about_time(profile->query)) add_timing(row, report, id, group);
  return row;
}

void report_write_json(FILE *out, const struct report *report) {
  fputc('{', out);
  json_write(out, report_describe(report), JSON_EMBED);
  fputs(", \"rows\": [", out);
  json_int_t *path = NULL;  // places in the list, by depth
  size_t capacity = 0;
  json_int_t count = 0;
  uint32_t group = NO_NODE;
  for (struct walk walk = {.tree = &report->profile->tree}; walk_next(&walk) && !ferror(out);) {
    if (walk.depth == 1) {
      group = walk.node;
      continue;
    }
    uint32_t depth = walk.depth - 2;
    path = reserve(path, &capacity, depth + 1, sizeof *path);
    path[depth] = count;
    json_t *row = describe_row(report, walk.node, group);
    json_object_set_new(row, "depth", json_integer(depth));
    json_object_set_new(row, "parent", depth > 0 ? json_integer(path[depth - 1]) : json_null());
    fputs(count++ > 0 ? ",\n" : "\n", out);
    json_write(out, row, 0);
  }
  fputs("\n]}\n", out);
  free(path);
}
