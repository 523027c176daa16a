#include "tools/dunlin/run/summary.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/dunlin/info/info.h"
#include "tools/dunlin/support/output.h"
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/spans.h"

// A native site takes three lines.
enum { ROWS_SHOWN = 5, NATIVE_ROWS_SHOWN = 3, LEAST_NATIVE_PERCENT = 5 };

static bool is_recorded(json_t *runs, const struct event *event) {
  for (size_t i = 0; i < json_array_size(runs); i++) {
    int recorded = 0;
    json_unpack(json_array_get(runs, i), "{s{s{sb}}}", "events", event->name, "recorded",
                &recorded);
    if (recorded) return true;
  }
  return false;
}

static void write_cost(json_t *runs) {
  uint64_t agent_ns = 0, program_ns = 0;
  for (size_t i = 0; i < json_array_size(runs); i++) {
    json_t *cost = json_object_get(json_array_get(runs, i), "cost");
    agent_ns += json_to_count(json_object_get(cost, "total_ns"));
    program_ns += json_to_count(json_object_get(cost, "program_cpu_ns"));
  }
  // The probes' cost is reckoned from their calibration, and may leave nothing for the program.
  struct phrase share = {"nearly all"};
  if (program_ns > 0 || agent_ns == 0) {
    snprintf(share.text, sizeof share.text, "%.2f%%", percent_of(agent_ns, program_ns));
  }
  say("profiled %s, at a cost of %s (%s of the program's CPU)",
      human_counted(json_array_size(runs), "JVM").text, human_duration(agent_ns).text, share.text);
}

// The largest rows of the event's usual view.
static void write_event(struct recording *recording, const struct event *event) {
  struct query query = {.event = event,
                        .frames = event == &events[EVENT_ALLOC] || event == &events[EVENT_LIVE],
                        .may_be_absent = true};
  const struct view *view = view_prepare(NULL, &query);
  struct profile profile;
  if (profile_load(&profile, recording, &query, view->reduce) == STATUS_DONE) {
    struct arrangement largest = {
        .cutoff_percent = query_is_exact_time(&query) ? 0 : view->default_cutoff_percent,
        .by_self = view->sorts_by_self,
        .most_rows = ROWS_SHOWN};
    if (event == &events[EVENT_NATIVE] || event == &events[EVENT_LOCK]) {
      largest = (struct arrangement){LEAST_NATIVE_PERCENT, .most_rows = NATIVE_ROWS_SHOWN};
    }
    profile_arrange(&profile, &largest);
    const struct node *root = &profile.tree.nodes[TREE_ROOT];
    fprintf(stderr, "\n%s: %s", event->title, event_amounts(event, root->total).text);
    struct builder exactness = {0};
    profile_describe_exactness(&profile, &exactness);
    if (exactness.size > 0) fprintf(stderr, "; %s", builder_text(&exactness).bytes);
    free(exactness.bytes);
    if (event == &events[EVENT_CPU]) {
      fputs("; engine ", stderr);
      write_engines(stderr, &profile);
    }
    fputs(profile.has_losses ? "; some data was lost, see 'dunlin info'\n" : "\n", stderr);
    struct page page = {stderr, .screen_width = output_screen_width(STDERR_FILENO)};
    if (root->first_child != NO_NODE) table_write(&page, &view->table, &profile, root->first_child);
    write_timing_legend(stderr, &profile, page.marks);
  }
  profile_release(&profile);
}

// Only each histogram's total.
static void write_counters(struct recording *recording) {
  struct query query = {.event = &events[EVENT_COUNTER], .may_be_absent = true};
  struct profile profile;
  if (profile_load(&profile, recording, &query, NULL) == STATUS_DONE) {
    histograms_view.finish(&profile);
    profile_arrange(&profile, &(struct arrangement){0});
    if (!profile_is_empty(&profile)) fputs("\nCounters:\n", stderr);
    for (struct walk walk = {.tree = &profile.tree}; walk_next(&walk);) {
      if (walk.depth != 2) continue;
      fprintf(stderr, "%16s  ", human_count(profile_total(&profile, walk.node)).text);
      printable_write(stderr, profile_symbol(&profile, walk.node)->name);
      fputc('\n', stderr);
    }
  }
  profile_release(&profile);
}

static void write_total(json_t *runs, const struct event *event, const char *title) {
  uint64_t values[ROW_VALUES] = {0};
  for (size_t i = 0; i < json_array_size(runs); i++) {
    json_t *selected = NULL;
    uint64_t of_run[ROW_VALUES];
    json_unpack(json_array_get(runs, i), "{s{s{so}}}", "events", event->name, "selected",
                &selected);
    event_from_json(event, selected, of_run);
    values_add(values, of_run);
  }
  if (values_any(values)) fprintf(stderr, "\n%s: %s\n", title, event_amounts(event, values).text);
}

static void write_spans(struct recording *recording) {
  struct query query = {.event = &events[EVENT_SPAN], .may_be_absent = true};
  view_prepare(NULL, &query);
  struct profile profile;
  if (profile_load(&profile, recording, &query, NULL) == STATUS_DONE) {
    fprintf(stderr, "\nSpans: %s\n", event_amounts(query.event, profile.totals).text);
    if (!profile_is_empty(&profile)) spans_write_table(stderr, &profile, ROWS_SHOWN);
  }
  profile_release(&profile);
}

static void write_unmatched(json_t *runs) {
  json_t *latest = json_array_get(runs, json_array_size(runs) - 1);
  struct text note = text_at(json_object_get(latest, "notes"), "span.unmatched");
  if (note.size > 0) say("%s", note.bytes);
}

// In a form that can be pasted into a shell.
static void write_word(const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,:@%";
  struct builder quoted = {0};
  const char *quote = word[strspn(word, plain)] == '\0' ? "" : "'";
  for (const char *at = word; *at != '\0'; at++) {
    builder_add(&quoted, *at == '\'' ? text_of("'\\''") : (struct text){at, 1});
  }
  fputs(quote, stderr);
  printable_write(stderr, builder_text(&quoted));
  fputs(quote, stderr);
  free(quoted.bytes);
}

static void write_runs(struct recording *recording, const char *selectors, bool repeats_warnings) {
  json_t *info;
  if (info_collect(recording, &info) == STATUS_DONE) {
    json_t *runs = json_object_get(info, "jvms");
    write_cost(runs);
    if (repeats_warnings) write_unmatched(runs);
    struct choices others = {{0}};
    for (const struct event *const *each = named_events; *each != NULL; each++) {
      enum event_kind kind = kind_of(*each);
      if (!is_recorded(runs, *each)) continue;
      if (event_is_of_process(kind)) {
        write_total(runs, *each, kind == EVENT_GC ? "GC" : (*each)->title);
      } else if (kind == EVENT_SPAN) {
        write_spans(recording);
      } else if (kind == EVENT_COUNTER) {
        write_counters(recording);
      } else {
        write_event(recording, *each);
      }
      if (kind > EVENT_ALLOC) choices_add(&others, (*each)->name);
    }
    fputs("\nMore: dunlin report ", stderr);
    write_word(recording->scope->path);
    fputs(selectors, stderr);
    if (*others.text != '\0') fprintf(stderr, " [--event %s]", others.text);
    fputs(" [--view tree|callers|sites]\n", stderr);
  }
  json_decref(info);
}

// The agent warns on the JVM's standard error, which only the user of `run` sees.
void summary_write_runs(struct recording *recording, const char *selectors) {
  write_runs(recording, selectors, true);
}

void summary_write(const char *folder, const char *label) {
  char tidy[PATH_MAX];
  if (realpath(folder, tidy) != NULL) folder = tidy;
  struct scope scope = {.path = (char *)folder, .labels = {.items = &label, .count = 1}};
  struct recording recording;
  struct read_error error;
  if (!recording_list(&recording, &scope, &error) &&
      (access(folder, F_OK) == 0 || errno != ENOENT)) {
    say("no JVM was profiled: %s", error.message);
  } else if (recording.chosen_count == 0) {
    say("no JVM was profiled: the command started none that read JAVA_TOOL_OPTIONS and could write "
        "to %s",
        folder);
  } else {
    struct phrase selectors = {""};
    if (recording.chosen_count < recording.list.count) {
      snprintf(selectors.text, sizeof selectors.text, " --label %s", label);
    }
    write_runs(&recording, selectors.text, false);
  }
  recording_release(&recording);
}
