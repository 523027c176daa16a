#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/report.h"

void write_engines(FILE *out, const struct profile *profile) {
  const char *separator = "";
  const char *engine;
  json_t *present;
  json_object_foreach(profile->engines, engine, present) {
    fputs(separator, out);
    printable_write(out, text_of(engine));
    separator = " and ";
  }
}

static void write_title(FILE *out, const struct report *report) {
  json_t *runs = report->profile->runs;
  fprintf(out, "%s of ", report->profile->query->event->title);
  if (json_object_size(runs) == 1) {
    printable_write(out, json_to_text(json_object_iter_value(json_object_iter(runs))));
  } else {
    fputs(human_counted(json_object_size(runs), "JVM").text, out);
  }
  fputc('\n', out);
}

static void write_sampling(FILE *out, const struct profile *profile) {
  const struct event *event = profile->query->event;
  if (profile->interval != 0) {
    fprintf(out, "Interval  %s%s\n", event->values[event->measure].format(profile->interval).text,
            profile->has_other_intervals ? " or more" : "");
  }
  if (json_object_size(profile->engines) == 0) return;
  fputs("Engine    ", out);
  write_engines(out, profile);
  fputs(event == &events[EVENT_CPU] ? "\n" : " (for CPU samples)\n", out);
}

static void write_filter(FILE *out, const char *heading, const struct patterns *patterns) {
  for (size_t i = 0; i < patterns->count; i++) {
    fprintf(out, i == 0 ? "%-10s" : ", ", heading);
    printable_write(out, text_of(patterns->items[i]));
  }
  if (patterns->count > 0) fputc('\n', out);
}

static void write_heading(FILE *out, const struct report *report) {
  const struct profile *profile = report->profile;
  const struct query *query = profile->query;
  write_title(out, report);
  fprintf(out, "Range     %s\n", human_range(profile->range.from_ns, profile->range.to_ns).text);
  write_sampling(out, profile);
  write_filter(out, "Threads", &report->scope->threads);
  write_filter(out, "With", &query->includes);
  write_filter(out, "Without", &query->excludes);
  fprintf(out, "Total     %s\n",
          event_amounts(query->event, profile->tree.nodes[TREE_ROOT].total).text);
  if (profile->has_losses || profile->damage_count > 0) {
    fprintf(out, "Note      some data was %s; 'dunlin info' says how much\n",
            profile->damage_count > 0 ? "damaged" : "lost");
  }
}

static void write_group_heading(FILE *out, const struct profile *profile, uint32_t group) {
  static const char *const headings[] = {
      [BY_THREAD] = "Thread", [BY_JVM] = "JVM", [BY_MINUTE] = "Minute"};
  fprintf(out, "%s ", headings[profile->query->grouping]);
  printable_write(out, profile_symbol(profile, group)->name);
  fprintf(out, ": %s (%s of all)\n",
          event_amounts(profile->query->event, profile->tree.nodes[group].total).text,
          human_share(profile_total(profile, group), profile_total(profile, TREE_ROOT)).text);
}

static void write_footing(FILE *out, const struct report *report) {
  const struct omitted *omitted = &report->omitted;
  uint32_t frames = report->profile->query->frames;
  if (omitted->rows > 0) {
    fputs("\nNot shown: ", out);
    if (omitted->groups > 0) fprintf(out, "%s and ", human_counted(omitted->groups, "thread").text);
    fprintf(out, "%s under %g%%, together %s of the total. --cutoff 0 shows all.\n",
            human_counted(omitted->rows, "row").text, report->arrangement.cutoff_percent,
            human_share(omitted->self, profile_total(report->profile, TREE_ROOT)).text);
  }
  if (frames != 0) {
    fprintf(out, "%sStacks are grouped by their last %s; --frames N changes that.\n",
            omitted->rows > 0 ? "" : "\n", human_counted(frames, "frame").text);
  }
}

void report_write_text(FILE *out, const struct report *report) {
  const struct profile *profile = report->profile;
  const struct node *nodes = profile->tree.nodes;
  write_heading(out, report);
  for (uint32_t group = nodes[TREE_ROOT].first_child; group != NO_NODE;
       group = nodes[group].next_sibling) {
    fputc('\n', out);
    if (profile->query->grouping != BY_NOTHING) write_group_heading(out, profile, group);
    table_write(out, &report->view->table, profile, group);
  }
  if (values_any(nodes[TREE_ROOT].total)) write_footing(out, report);
}
