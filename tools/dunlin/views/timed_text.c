// What a report says about timed calls, around its tables.
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/cell.h"
#include "tools/dunlin/views/report.h"
#include "tools/dunlin/views/timed_row.h"

enum { NOTABLE_PAUSE_PERCENT = 10 };

static void write_patterns(FILE *out, const struct timing *timing) {
  if (json_object_size(timing->patterns) == 0) return;
  fputs("Timed     ", out);
  write_keys(out, timing->patterns, ", ");
  fputs("; other code counts as its timed caller's self time\n", out);
}

void write_timing_settings(FILE *out, const struct profile *profile) {
  const struct query *query = profile->query;
  if (query->is_estimate) {
    fputs(
        "Estimate  from CPU samples, because nothing here was timed. It has no calls and no "
        "waiting;\n"
        "          the agent option time=PATTERN measures both, and clock=both adds CPU time\n",
        out);
    return;
  }
  write_patterns(out, &profile->timing);
  if (query->value != TIME_NS) {
    fprintf(out, "Shares    of %s\n", query->event->values[query->value].name);
  }
}

static void write_probe_cost(FILE *out, const struct profile *profile) {
  const uint64_t *total = profile->tree.nodes[TREE_ROOT].total;
  if (profile_is_empty(profile)) return;
  fprintf(out, "Probes    %s a call; their cost of %s was removed, %s of the time measured\n",
          cell_duration((profile->timing.probe_cost_ps + 500) / 1000).text,
          cell_duration(total[TIME_PROBE_NS]).text,
          human_share(total[TIME_PROBE_NS], total[TIME_NS] + total[TIME_PROBE_NS]).text);
}

// Small pauses need no explaining.
static void write_pause_share(FILE *out, const struct profile *profile) {
  const uint64_t *total = profile->tree.nodes[TREE_ROOT].total;
  if (profile->query->value != TIME_NS) return;
  if (percent_of(total[TIME_GC_NS], total[TIME_NS]) < NOTABLE_PAUSE_PERCENT) return;
  fprintf(out, "Note      GC pauses are %s of the total, and in no method's self time\n",
          human_share(total[TIME_GC_NS], total[TIME_NS]).text);
}

static void write_virtual_threads(FILE *out, const struct profile *profile) {
  const struct node *nodes = profile->tree.nodes;
  if (profile->query->grouping != BY_THREAD) return;
  for (uint32_t id = nodes[TREE_ROOT].first_child; id != NO_NODE; id = nodes[id].next_sibling) {
    if (!text_equal(profile_symbol(profile, id)->name, text_of("[virtual threads]"))) continue;
    fputs(
        "Note      [virtual threads] has time that was recorded while their calls ran. The calls\n"
        "          and the rest of the time count for the carriers\n",
        out);
  }
}

void write_timing_notes(FILE *out, const struct profile *profile) {
  const struct timing *timing = &profile->timing;
  const struct query *query = profile->query;
  if (query->event_name == NULL && query->event == &events[EVENT_CPU] && profile->has_timed_calls) {
    fputs("Note      some methods were timed exactly; --event time shows them\n", out);
  }
  if (query_is_exact_time(query)) write_probe_cost(out, profile);
  if (timing->warning.size > 0) {
    fputs("Note      ", out);
    printable_write_wrapped(out, (struct text){timing->warning.bytes, timing->warning.size},
                            (int)strlen("Note      "));
  }
  if (!query_is_exact_time(query)) return;
  write_pause_share(out, profile);
  write_virtual_threads(out, profile);
  if (timing->clocks == CLOCKS_MIXED) {
    fputs("Note      CPU times cover only the part that had clock=both\n", out);
  }
  if (timing->has_truncated) {
    fprintf(
        out,
        "Note      [truncated] has %s past the depth limit. They are counted, but their nearest\n"
        "          callers' totals may be too low; raise depth\n",
        human_counted(timing->truncated_calls, "call").text);
  }
  if (timing->has_overflow) {
    fprintf(out,
            "Note      [overflow] has %s whose callers did not fit. They are counted, but those\n"
            "          callers' totals are too low; raise memory or time less\n",
            human_counted(timing->overflow_calls, "call").text);
  }
  if (timing->lost_durations > 0) {
    fprintf(out, "Note      latencies lack up to %s whose duration was lost\n",
            human_counted(timing->lost_durations, "call").text);
  }
  if (query->includes.count + query->excludes.count > 0) {
    fputs("Note      totals cover the chosen stacks, and latencies all calls of a method\n", out);
  }
}

void write_timing_legend(FILE *out, const struct profile *profile, unsigned marks) {
  if (marks != 0) fputc('\n', out);
  if (marks & ROW_TOO_SHORT) {
    fprintf(out, "~ Too short to time well (under %s a call). The counts are exact.\n",
            human_duration(timing_shortest_ns(&profile->timing)).text);
  }
  if (marks & ROW_MOSTLY_PROBES) {
    fputs("* Rough: its callees' probes took more time than is left. Time fewer short methods.\n",
          out);
  }
  if (marks & ROW_RUNNING) {
    fprintf(out, "+ Still running%s: no call ended here, so this is the time so far.\n",
            profile->timing.lost_durations > 0 ? ", unless its duration was lost" : "");
  }
}
