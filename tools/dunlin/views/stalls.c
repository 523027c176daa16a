#include "tools/dunlin/views/stalls.h"

#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/cell.h"

enum { STALL_WIDTH = 10 };

const struct view stalls_view = {.name = "stalls"};

static void write_duration(FILE *out, uint64_t ns) {
  cell_write(out, STALL_WIDTH, ns > 0 ? human_duration(ns).text : "-");
}

// With NULL, the headings.
static void write_kinds(FILE *out, const uint64_t *values) {
  for (int i = 0; i < STALL_KINDS; i++) {
    if (values == NULL) cell_write(out, STALL_WIDTH, stall_kinds[i].heading);
    if (values != NULL) write_duration(out, values[stall_kinds[i].ns]);
  }
}

void stall_cells_write(FILE *out, const struct stall_sums *sums) {
  if (sums == NULL) cell_write(out, STALL_WIDTH, "GC pauses");
  if (sums != NULL) write_duration(out, sums->pauses[GC_NS]);
  write_kinds(out, sums != NULL ? sums->stalls : NULL);
}

static void write_worst(FILE *out, const struct profile *profile) {
  struct stalled_second seconds[STALL_KINDS * WORST_SECONDS];
  size_t count = stalls_list_worst(&profile->stalls, seconds);
  if (count == 0) return;
  fputs("\nThe worst seconds of each kind\n", out);
  write_kinds(out, NULL);
  fputs("Second up to\n", out);
  for (size_t i = 0; i < count; i++) {
    write_kinds(out, seconds[i].values);
    fputs(human_time_of_day(seconds[i].time_ns, profile->range.to_ns).text, out);
    if (json_object_size(profile->runs) > 1) {
      fprintf(out, " of run %.*s", SHORT_RUN_ID, run_id_spell(seconds[i].run_id).text);
    }
    fputc('\n', out);
  }
}

void stalls_write_text(FILE *out, const struct report *report) {
  const struct profile *profile = report->profile;
  const struct node *nodes = profile->tree.nodes;
  report_write_heading(out, report);
  write_worst(out, profile);
  if (profile->query->grouping != BY_NOTHING) {
    fputc('\n', out);
    stall_cells_write(out, NULL);
    fprintf(out, "%s\n", grouping_headings[profile->query->grouping]);
    for (uint32_t id = nodes[TREE_ROOT].first_child; id != NO_NODE; id = nodes[id].next_sibling) {
      struct stall_sums sums = stalls_of(&profile->stalls, nodes[id].symbol);
      stall_cells_write(out, &sums);
      printable_write(out, profile_symbol(profile, id)->name);
      fputc('\n', out);
    }
  }
  fputs(
      "\nSafepoints stop every Java thread, and include the GC pauses. The run queue is the wait "
      "for a\n"
      "core, added up over the threads. Throttling comes from the cgroup's CPU limit.\n",
      out);
}

json_t *stalls_describe(const struct profile *profile, uint32_t group) {
  struct stall_sums sums = stalls_of(&profile->stalls, group);
  json_t *object =
      profile->stalls.is_recorded ? event_json(&events[EVENT_STALL], sums.stalls) : json_object();
  json_object_set_new(object, "gc-ns", json_from_count(sums.pauses[GC_NS]));
  json_object_set_new(object, "gc-pauses", json_from_count(sums.pauses[GC_PAUSES]));
  return object;
}

void stalls_write_json(FILE *out, const struct report *report) {
  const struct profile *profile = report->profile;
  struct stalled_second seconds[STALL_KINDS * WORST_SECONDS];
  size_t count = stalls_list_worst(&profile->stalls, seconds);
  json_t *rows = json_array();
  for (size_t i = 0; i < count; i++) {
    json_array_append_new(
        rows, json_pack("{ss ss so so}", "jvm", run_id_spell(seconds[i].run_id).text, "time",
                        human_instant(seconds[i].time_ns).text, "time_ms",
                        json_from_count(seconds[i].time_ns / NS_PER_MS), "values",
                        event_json(&events[EVENT_STALL], seconds[i].values)));
  }
  json_t *whole = report_describe(report);
  json_object_set_new(whole, "rows", rows);
  json_write(out, whole, 0);
  fputc('\n', out);
}
