#include <inttypes.h>

#include "tools/dunlin/query/selection.h"
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/report.h"

const char *const grouping_headings[] = {
    [BY_THREAD] = "Thread", [BY_JVM] = "JVM", [BY_MINUTE] = "Minute"};

void write_keys(FILE *out, json_t *object, const char *between) {
  const char *separator = "";
  const char *key;
  json_t *present;
  json_object_foreach(object, key, present) {
    fputs(separator, out);
    printable_write(out, text_of(key));
    separator = between;
  }
}

void write_engines(FILE *out, const struct profile *profile) {
  write_keys(out, profile->engines, " and ");
}

static void write_title(FILE *out, const struct report *report) {
  json_t *runs = report->profile->runs;
  json_t *processes = report->profile->processes;
  const struct query *query = report->profile->query;
  fprintf(out, "%s of ",
          query->has_unknown_unit ? "Stacks"
          : query->is_estimate    ? "Estimated time"
                                  : query->event->title);
  if (json_object_size(runs) == 1) {
    printable_write(out, json_to_text(json_object_iter_value(json_object_iter(runs))));
  } else if (json_object_size(processes) == 1) {
    json_t *process = json_object_iter_value(json_object_iter(processes));
    printable_write(out, json_to_text(json_array_get(process, 0)));
    fprintf(out, " (pid %" PRIu64 ", %s)", json_to_count(json_array_get(process, 1)),
            human_counted(json_object_size(runs), "run").text);
  } else {
    fputs(human_counted(json_object_size(processes), "JVM").text, out);
  }
  fputc('\n', out);
}

static void write_interval(FILE *out, const struct profile *profile) {
  const struct event *event = profile->query->event;
  const struct coverage *coverage = &profile->coverage;
  const struct value_type *measure = &event->values[event->measure];
  bool was_counting = profile->exactness.was_counting;
  if (coverage->shortest_interval == 0 || (was_counting && !profile->exactness.was_sampling))
    return;
  fprintf(out, "Interval  %s",
          measure->format(was_counting ? coverage->longest_interval : coverage->shortest_interval)
              .text);
  if (coverage_is_uneven(coverage) && !was_counting) {
    fprintf(out, " to %s", measure->format(coverage->longest_interval).text);
  }
  if (event->levels != NULL) fputs(", so the numbers are estimates", out);
  if (profile_was_weighed(profile)) fputs(", so shares are of time and not of samples", out);
  if (profile_is_skewed(profile)) fputs(", which skews shares of samples; use --value ns", out);
  fputc('\n', out);
}

static void write_interruptions(FILE *out, const struct profile *profile) {
  struct phrase off = human_duration(profile->coverage.off_ns);
  const char *over = json_object_size(profile->processes) > 1 ? ", added up over the JVMs" : "";
  if (profile->coverage.off_ns > 0 && query_is_exact_time(profile->query)) {
    fprintf(out, "Note      timing was off for %s of this range%s; that part is left out\n",
            off.text, over);
  } else if (profile->coverage.off_ns > 0) {
    fprintf(out, "Note      %s%s was off for %s of this range%s\n", profile->query->event->name,
            kind_of(profile->query->event) <= EVENT_ALLOC ? " sampling" : "", off.text, over);
  }
  if (profile->gaps_ns > 0) {
    fprintf(out, "Note      nothing was recorded for %s of this range\n",
            human_duration(profile->gaps_ns).text);
  }
  if (profile->coverage.notes > 0) {
    fprintf(out, "Note      the agent noted %s in this range; see 'dunlin info'\n",
            human_counted(profile->coverage.notes, "change").text);
  }
}

static void write_sampling(FILE *out, const struct profile *profile) {
  const struct event *event = profile->query->event;
  if (query_is_about_time(profile->query)) write_timing_settings(out, profile);
  if (query_is_exact_time(profile->query)) return;
  write_interval(out, profile);
  if (profile->lock_threshold_ns > 0) {
    fprintf(out, "Threshold waits under %s were not recorded\n",
            human_duration(profile->lock_threshold_ns).text);
  }
  write_exactness(out, profile);
  if (json_object_size(profile->engines) == 0 || kind_of(event) > EVENT_ALLOC) return;
  fputs("Engine    ", out);
  write_engines(out, profile);
  fputs(event == &events[EVENT_CPU] ? "\n" : " (for CPU samples)\n", out);
}

void write_filter(FILE *out, const char *heading, const struct patterns *patterns) {
  for (size_t i = 0; i < patterns->count; i++) {
    fprintf(out, i == 0 ? "%-10s" : ", ", heading);
    printable_write(out, text_of(patterns->items[i]));
  }
  if (patterns->count > 0) fputc('\n', out);
}

struct headed_lines {
  FILE *out;
  const char *heading;
};

static void write_next_line(void *state, struct text line) {
  struct headed_lines *lines = state;
  fprintf(lines->out, "%-10s", lines->heading);
  printable_write(lines->out, line);
  fputc('\n', lines->out);
  lines->heading = "";
}

static void write_requests(FILE *out, const struct profile *profile) {
  const struct span_selectors *selectors = &profile->query->spans;
  write_filter(out, "Trace", &selectors->traces);
  write_filter(out, "Labels", &selectors->labels);
  selection_tell(profile, write_next_line, &(struct headed_lines){out, "Requests"});
}

static void write_stalls_beside_spans(FILE *out, const struct profile *profile) {
  const struct stall_sums *sums = &profile->stalls.total;
  if (sums->pauses[GC_PAUSES] > 0)
    fprintf(out, "GC        %s\n", event_amounts(&events[EVENT_GC], sums->pauses).text);
  if (profile->stalls.is_recorded && profile->query->event == &events[EVENT_SPAN]) {
    fprintf(out, "Stalls    %s\n", event_amounts(&events[EVENT_STALL], sums->stalls).text);
  }
  const struct builder *note = &profile->stalls.run_queue_note;
  if (note->size > 0)
    write_next_line(&(struct headed_lines){out, "Note"}, (struct text){note->bytes, note->size});
}

static void write_file_heading(FILE *out, const struct report *report) {
  const struct query *query = report->profile->query;
  write_filter(out, "Threads", &report->scope->threads);
  write_filter(out, "With", &query->includes);
  write_filter(out, "Without", &query->excludes);
  fprintf(out, "Total     %s%s\n", query_amounts(query, report->profile->totals).text,
          query->has_unknown_unit ? ", of an unknown unit; --event and --value can name it" : "");
}

void report_write_heading(FILE *out, const struct report *report) {
  const struct profile *profile = report->profile;
  const struct query *query = profile->query;
  write_title(out, report);
  if (query->is_of_file) {
    write_file_heading(out, report);
    return;
  }
  if (!event_is_level(kind_of(query->event)) || query->grouping == BY_MINUTE) {
    fprintf(out, "Range     %s\n", human_range(profile->range.from_ns, profile->range.to_ns).text);
  }
  if (query_levels(query) != NULL) {
    fprintf(out, "Live at   %s%s\n", human_moment(profile->census.moment_ns).text,
            query->grouping == BY_MINUTE ? ", and at the end of each minute" : "");
  }
  write_sampling(out, profile);
  write_filter(out, "Threads", &report->scope->threads);
  write_filter(out, "With", &query->includes);
  write_filter(out, "Without", &query->excludes);
  write_requests(out, profile);
  if (!report->view->has_titles) {
    bool is_of_kept = query->event == &events[EVENT_SPAN] && selects_by_tags(&query->spans);
    fprintf(out, "Total     %s%s\n", query_amounts(query, profile->totals).text,
            is_of_kept ? "; only kept spans have traces and labels, so others are left out" : "");
  }
  write_stalls_beside_spans(out, profile);
  if (query->event == &events[EVENT_WALL] && !profile_is_empty(profile)) {
    fprintf(out, "States    %s\n", wall_states(profile->totals).text);
  }
  write_pause_summary(out, profile);
  write_state_notes(out, profile);
  write_timing_notes(out, profile);
  write_interruptions(out, profile);
  if (profile->has_losses || profile->damage_count > 0) {
    fprintf(out, "Note      some data was %s; 'dunlin info' says how much\n",
            profile->damage_count > 0 ? "damaged" : "lost");
  }
}

void report_write_group_heading(FILE *out, const struct profile *profile, uint32_t group) {
  fprintf(out, "%s ", grouping_headings[profile->query->grouping]);
  printable_write(out, profile_symbol(profile, group)->name);
  const struct query *query = profile->query;
  if (query->event != &events[EVENT_COUNTER]) {
    fprintf(out, ": %s", query_amounts(query, profile->tree.nodes[group].total).text);
  }
  if (query->event != &events[EVENT_COUNTER] &&
      !(query->grouping == BY_MINUTE && query_is_of_state(query))) {
    fprintf(out, " (%s of all)",
            human_share(profile_total(profile, group), profile_total(profile, TREE_ROOT)).text);
  }
  fputc('\n', out);
}

static void write_footing(FILE *out, const struct report *report) {
  const struct omitted *omitted = &report->omitted;
  uint32_t frames = report->profile->query->frames;
  if (omitted->rows > 0 && report->view->has_titles) {
    fprintf(out, "\nNot shown: %s, which the totals include. --cutoff 0 shows all.\n",
            human_counted(omitted->rows, "smaller row").text);
  } else if (omitted->rows > 0) {
    fputs("\nNot shown: ", out);
    if (omitted->groups > 0) fprintf(out, "%s and ", human_counted(omitted->groups, "thread").text);
    int other = report->arrangement.other_value;
    const char *both = other == 0 || other == report->profile->query->value ? ""
                       : other == TIME_CALLS ? " of both time and calls"
                                             : " here and in Live";
    fprintf(out, "%s under %g%%%s, together %s of the total. --cutoff 0 shows all.\n",
            human_counted(omitted->rows, "row").text, report->arrangement.cutoff_percent, both,
            human_share(omitted->self, profile_total(report->profile, TREE_ROOT)).text);
  }
  if (omitted->rows == 0 && (frames != 0 || query_levels(report->profile->query) != NULL))
    fputc('\n', out);
  if (report->view == &lock_sites_view) {
    fputs("The JDK's inner frames are passed over; --view callers shows them.\n", out);
  } else if (report->view == &native_sites_view) {
    fputs("Wrappers and the JDK's inner frames are passed over; --view callers shows them.\n", out);
  } else if (frames != 0) {
    fprintf(out, "Stacks are grouped by their last %s; --frames N changes that.\n",
            human_counted(frames, "frame").text);
  }
  if (!report->profile->query->is_of_file) write_memory_legend(out, report->profile);
}

void report_write_text(FILE *out, const struct report *report) {
  const struct profile *profile = report->profile;
  const struct node *nodes = profile->tree.nodes;
  report_write_heading(out, report);
  struct page page = {out, report->screen_width,
                      .has_latency = report_has_latency(report) && profile->shape == SHAPE_PLAIN};
  for (uint32_t group = nodes[TREE_ROOT].first_child; group != NO_NODE;
       group = nodes[group].next_sibling) {
    fputc('\n', out);
    if (profile->query->grouping != BY_NOTHING) report_write_group_heading(out, profile, group);
    if (!report->view->has_titles) {
      table_write(&page, &report->view->table, profile, group);
      continue;
    }
    for (uint32_t title = nodes[group].first_child; title != NO_NODE;
         title = nodes[title].next_sibling) {
      if (title != nodes[group].first_child) fputc('\n', out);
      table_write(&page, &report->view->table, profile, title);
    }
  }
  write_timing_legend(out, profile, page.marks);
  if (!profile_is_empty(profile)) write_footing(out, report);
}
