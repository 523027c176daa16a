#include <stdlib.h>

#include "tools/dunlin/info/info.h"
#include "tools/dunlin/info/lines.h"
#include "tools/dunlin/leaks/text.h"
#include "tools/dunlin/query/exactness.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/timing.h"
#include "tools/dunlin/support/printable.h"

enum { MOST_RUNS_IN_FULL = 10, MOST_NOTES_SHOWN = 20 };

static struct phrase range_of(const json_t *object) {
  return human_range(count_at(object, "from_ms") * NS_PER_MS,
                     count_at(object, "to_ms") * NS_PER_MS);
}

// Damage can leave a run without some of its facts.
static void write_fact(FILE *out, const char *before, const json_t *run, const char *key) {
  struct text text = text_at(run, key);
  fputs(before, out);
  printable_write(out, text.size > 0 ? text : text_of("?"));
}

static void write_identity(FILE *out, json_t *run) {
  json_t *properties = json_object_get(run, "properties");
  fprintf(out, "\nRun %.*s", SHORT_RUN_ID, text_at(run, "id").bytes);
  write_fact(out, ": ", run, "service");
  write_fact(out, ", pid ", properties, "pid");
  write_fact(out, " on ", run, "host");
  fputc('\n', out);
  write_line(out, "Command", text_at(run, "command"));
  start_line(out, "JVM");
  write_fact(out, "", run, "jvm_name");
  write_fact(out, " ", run, "jvm_version");
  write_fact(out, ", with Dunlin ", run, "dunlin_version");
  fputc('\n', out);
  const char *key;
  json_t *value;
  json_object_foreach(json_object_get(run, "labels"), key, value) {
    start_line(out, "Label");
    printable_write(out, text_of(key));
    fputc(':', out);
    printable_write(out, json_to_text(value));
    fputc('\n', out);
  }
}

static void write_time(FILE *out, json_t *run) {
  bool ended = json_is_true(json_object_get(run, "ended_cleanly"));
  start_line(out, "Time");
  fprintf(out, "%s; %s\n", range_of(run).text,
          ended ? "ended cleanly" : "still running then, or killed");
  start_line(out, "On disk");
  fprintf(out, "%s in %s", human_bytes(count_at(run, "disk_bytes")).text,
          human_counted(count_at(run, "segments"), "segment").text);
  uint64_t first = count_at(run, "first_segment");
  if (first > 1) {
    fprintf(out, ", after %s pruned or not selected; the run started at %s",
            human_count(first - 1).text,
            human_minute(count_at(run, "started_ms") * NS_PER_MS).text);
  }
  fputc('\n', out);
}

static bool has_all_of(const json_t *selected, json_t *total) {
  const char *key;
  json_t *value;
  json_object_foreach(total, key, value) {
    if (!json_equal(value, json_object_get(selected, key))) return false;
  }
  return true;
}

static struct phrase amounts_of(const struct event *event, const json_t *object) {
  uint64_t values[ROW_VALUES];
  event_from_json(event, object, values);
  if (event == &events[EVENT_TIME]) values[TIME_NS] += values[TIME_GC_NS];
  return event_amounts(event, values);
}

static uint64_t number_at(const json_t *properties, const char *key) {
  return strtoull(text_at(properties, key).bytes, NULL, 10);
}

static bool is_still_on(const json_t *properties, const struct event *event) {
  return number_at(properties, event->interval_property) != 0 ||
         (event == &events[EVENT_COUNTER] && number_at(properties, "counters.named") != 0);
}

static void write_span_patterns(FILE *out, const json_t *properties) {
  json_t *spans =
      json_pack("{so}", "patterns", timing_split_patterns(text_at(properties, "span.patterns")));
  struct builder line = {0};
  timing_add_extent(&line, spans);
  if (line.size > 0) {
    start_line(out, "");
    fputs("calls of ", out);
    printable_write(out, builder_text(&line));
    fputc('\n', out);
  }
  free(line.bytes);
  json_decref(spans);
}

static void write_event(FILE *out, json_t *run, const struct event *event) {
  json_t *facts = json_object_get(json_object_get(run, "events"), event->name);
  json_t *properties = json_object_get(run, "properties");
  bool is_recorded = json_is_true(json_object_get(facts, "recorded"));
  if (!is_recorded && event_is_of_process(kind_of(event))) return;
  start_line(out, event == &events[EVENT_NATIVE] ? "Native" : event->title);
  if (!is_recorded) {
    bool has_note = text_at(json_object_get(run, "notes"), event->name).size > 0;
    fprintf(out, has_note ? "off; see the note\n" : "off; the %s option records this\n",
            event->name);
    return;
  }
  json_t *total = json_object_get(facts, "total");
  json_t *selected = json_object_get(facts, "selected");
  uint64_t interval = count_at(facts, "interval");
  bool is_counting = event->exact_property != NULL &&
                     text_equal(text_at(properties, event->exact_property), text_of("true"));
  fputs(amounts_of(event, total).text, out);
  if (event == &events[EVENT_TIME]) {
    json_t *enabled = json_object_get(json_object_get(run, "timing"), "enabled");
    if (!json_is_true(enabled)) fputs("; then turned off", out);
  } else if (!is_still_on(properties, event)) {
    fputs("; then turned off", out);
  } else if (interval != 0 && !is_counting) {
    fprintf(out, "; sampled every %s", event->values[event->measure].format(interval).text);
  }
  uint64_t stride = number_at(properties, "wall.stride");
  if (event == &events[EVENT_WALL] && interval != 0 && stride > 1) {
    fprintf(out, " in spans, and every %s outside them", human_duration(interval * stride).text);
  }
  uint64_t threshold = number_at(properties, "lock.threshold_ns");
  if (event == &events[EVENT_LOCK] && threshold > 0) {
    fprintf(out, "; those under %s are left out", human_duration(threshold).text);
  }
  uint64_t now = count_at(json_object_get(run, "counters"), "alloc.current_interval_bytes");
  if (event == &events[EVENT_ALLOC] && interval != 0 && now > interval && !is_counting) {
    fprintf(out, ", lately stretched to %s", human_bytes(now).text);
  }
  fputc('\n', out);
  bool is_whole = has_all_of(selected, total);
  if (!is_whole) {
    start_line(out, "");
    fprintf(out, "of which on disk and selected: %s\n", amounts_of(event, selected).text);
  }
  if (event == &events[EVENT_SPAN]) write_span_patterns(out, properties);
  if (event == &events[EVENT_WALL]) {
    uint64_t values[ROW_VALUES];
    event_from_json(event, selected, values);
    write_line(out, "", text_of(wall_states(values).text));
  }
  struct builder line = {0};
  builder_add_string(&line, is_whole ? "the counts are " : "those counts are ");
  size_t lead = line.size;
  exactness_describe(&line, facts);
  if (line.size > lead) write_line(out, "", builder_text(&line));
  free(line.bytes);
  if (event == &events[EVENT_ALLOC] && text_at(properties, "alloc.jvm_flag").size > 0) {
    start_line(out, "");
    write_fact(out, "to see every object, the agent set ", properties, "alloc.jvm_flag");
    fputc('\n', out);
  }
}

static void write_stacks(FILE *out, json_t *run) {
  json_t *counters = json_object_get(run, "counters");
  write_line(out, "Engine", text_at(run, "engine"));
  start_line(out, "Walker");
  write_fact(out, "", run, "walker");
  fprintf(out, ", up to %s", human_counted(count_at(run, "depth"), "frame").text);
  uint64_t stacks = count_at(counters, "cpu.stacks");
  uint64_t broken = count_at(counters, "cpu.broken_stacks");
  if (stacks > 0) {
    fprintf(out, "; %s of %s did not reach the root (%.2f%%)", human_count(broken).text,
            human_counted(stacks, "CPU stack").text, percent_of(broken, stacks));
  }
  fputc('\n', out);
  start_line(out, "Threads");
  fprintf(out, "%s seen\n", human_count(count_at(counters, "threads.seen")).text);
}

static void write_cost(FILE *out, json_t *run) {
  json_t *cost = json_object_get(run, "cost");
  json_t *percent = json_object_get(cost, "percent");
  start_line(out, "Cost");
  fputs(human_duration(count_at(cost, "total_ns")).text, out);
  if (json_is_real(percent)) {
    fprintf(out, ", %.2f%% of the program's %s of CPU", json_real_value(percent),
            human_duration(count_at(cost, "program_cpu_ns")).text);
  }
  fputc('\n', out);
  start_line(out, "");
  fprintf(out, "signal handlers %s, callbacks %s, background thread %s",
          human_duration(count_at(cost, "handler_ns")).text,
          human_duration(count_at(cost, "callback_ns")).text,
          human_duration(count_at(cost, "thread_ns")).text);
  static const char *const optional[][2] = {
      {"probe_ns", "probes"},       {"hook_ns", "native hooks"}, {"counters_ns", "counters"},
      {"wall_ns", "wall sampling"}, {"lock_ns", "locks"},        {"span_ns", "spans"}};
  for (size_t i = 0; i < sizeof optional / sizeof *optional; i++) {
    uint64_t ns = count_at(cost, optional[i][0]);
    if (ns > 0) fprintf(out, ", %s %s", optional[i][1], human_duration(ns).text);
  }
  fputc('\n', out);
  json_t *memory = json_object_get(run, "memory");
  start_line(out, "Memory");
  fprintf(out, "%s, with a peak of %s, of the %s allowed\n",
          human_bytes(count_at(memory, "bytes")).text,
          human_bytes(count_at(memory, "peak_bytes")).text,
          human_bytes(count_at(memory, "limit_bytes")).text);
}

static void write_budget(FILE *out, json_t *run) {
  json_t *budget = json_object_get(run, "budget");
  if (!json_is_object(budget)) return;
  start_line(out, "Budget");
  fprintf(out, "%g%% of CPU; ", json_real_value(json_object_get(budget, "percent")));
  uint64_t stretch = count_at(budget, "stretch");
  if (stretch > 1) {
    fprintf(out, "the intervals are stretched %s times\n", human_count(stretch).text);
  } else {
    fputs("the intervals are not stretched\n", out);
  }
}

static void write_timeline(FILE *out, json_t *run, bool all) {
  json_t *timeline = json_object_get(run, "timeline");
  size_t count = json_array_size(timeline);
  size_t first = all || count <= MOST_NOTES_SHOWN ? 0 : count - MOST_NOTES_SHOWN;
  if (first > 0) {
    start_line(out, "Timeline");
    fprintf(out, "%s, which --all shows, and then:\n", human_counted(first, "earlier note").text);
  }
  for (size_t i = first; i < count; i++) {
    json_t *note = json_array_get(timeline, i);
    start_line(out, i == 0 ? "Timeline" : "");
    fprintf(out, "%s  ", text_at(note, "time").bytes);
    printable_write(out, text_at(note, "text"));
    fputc('\n', out);
  }
}

static const char *explain_loss(const char *reason) {
  static const char *const explanations[][2] = {
      {"buffers_full", "samples came faster than they were merged; raise memory or the interval"},
      {"sites_full", "there was no room for more allocation sites; raise memory"},
      {"threads_full", "there was no room for more threads; raise memory"},
      {"unwritten", "samples that could not be written to the folder"},
      {"time_contexts", "calls that are counted under [overflow]; raise memory"},
      {"time_durations", "calls that are counted, but in no latency; raise memory"},
      {"time_stacks", "calls that are counted, but not timed; raise memory"},
      {"native_stacks", "native allocations that are counted under [overflow]; raise memory"},
      {"native_mapping_changes", "calls of mmap or munmap that were not followed"},
      {"native_unfollowed_bytes", "native bytes that are counted, but never as live; raise memory"},
      {"level_stacks", "live memory that is counted under [overflow]; raise memory"},
      {"unwritten_durations", "calls or spans whose latency could not be written"},
      {"unwritten_spans", "requests that are counted, but could not be written one by one"},
      {"spans", "spans that found no room, or were given up without an end"},
      {"span_labels", "labels beyond the most that one span can have"},
      {"span_moves", "times that an unmounted virtual thread lost its span; raise memory"},
      {"lock_waits", "waits for locks whose time is not known; raise memory or the threshold"},
      {"wall_stacks", "wall samples that are counted, but without their stack"},
  };
  for (size_t i = 0; i < sizeof explanations / sizeof *explanations; i++) {
    if (strcmp(reason, explanations[i][0]) == 0) return explanations[i][1];
  }
  return NULL;
}

static void write_losses(FILE *out, json_t *run) {
  bool any = false;
  const char *reason;
  json_t *count;
  json_object_foreach(json_object_get(run, "lost"), reason, count) {
    if (json_to_count(count) == 0) continue;
    start_line(out, any ? "" : "Lost");
    any = true;
    fprintf(out, "%s ", human_count(json_to_count(count)).text);
    printable_write(out, text_of(reason));
    if (explain_loss(reason) != NULL) fprintf(out, ": %s", explain_loss(reason));
    fputc('\n', out);
  }
  if (!any) write_line(out, "Lost", text_of("nothing"));
}

static void write_run(FILE *out, json_t *run, bool all) {
  write_identity(out, run);
  write_time(out, run);
  for (const struct event *const *event = named_events; *event != NULL; event++) {
    write_event(out, run, *event);
    json_t *timing = json_object_get(run, "timing");
    if (*event == &events[EVENT_TIME]) info_write_timing(out, timing, all);
    if (*event == &events[EVENT_SPAN] && !json_is_object(timing)) {
      json_t *facts = json_object_get(json_object_get(run, "events"), (*event)->name);
      info_write_skipped(out, json_object_get(facts, "skipped"), "Not probed", all);
    }
  }
  if (json_object_size(json_object_get(run, "counters")) > 0) {
    write_stacks(out, run);
    write_line(out, "Process", text_of(leaks_growth_line(json_object_get(run, "counters")).text));
    write_cost(out, run);
    write_budget(out, run);
    write_losses(out, run);
  }
  const char *key;
  json_t *note;
  json_object_foreach(json_object_get(run, "notes"), key, note) {
    write_line(out, "Note", json_to_text(note));
  }
  write_timeline(out, run, all);
}

void info_write_text(FILE *out, json_t *info, bool all) {
  json_t *runs = json_object_get(info, "jvms");
  json_t *damage = json_object_get(info, "damage");
  fputs("Recording ", out);
  printable_write(out, text_at(info, "path"));
  fprintf(out, ": %s\n", human_counted(json_array_size(runs), "run").text);
  write_line(out, "Covers", text_of(range_of(info).text));
  start_line(out, "On disk");
  fprintf(out, "%s in %s\n", human_bytes(count_at(info, "disk_bytes")).text,
          human_counted(count_at(info, "segments"), "segment").text);
  for (size_t i = 0; i < json_array_size(damage); i++) {
    write_line(out, "Damage", text_at(json_array_get(damage, i), "message"));
  }
  if (!all && json_array_size(runs) > MOST_RUNS_IN_FULL) {
    info_write_run_table(out, runs);
    return;
  }
  for (size_t i = 0; i < json_array_size(runs); i++) write_run(out, json_array_get(runs, i), all);
}
