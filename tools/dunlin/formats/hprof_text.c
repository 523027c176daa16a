// The text report of the JDK's old HPROF agent: traces, then a table for each event. All that HPROF
// did not say stands above the dashed line, where its readers skip it.
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/formats/hprof_table.h"
#include "tools/dunlin/support/printable.h"

enum { DEFAULT_FRAMES = 4 };
enum { CPU_SAMPLES = 0 };

static bool load_event(struct inquiry *inquiry, const struct event *event, bool may_be_absent) {
  struct query query = inquiry->query;
  bool is_live = event == &events[EVENT_LIVE];
  query.event = is_live ? &events[EVENT_ALLOC] : event;
  query.adds_live = query.event == &events[EVENT_ALLOC] && !query_chooses_spans(&query);
  if (is_live) query.value = FIRST_LEVEL_VALUE;
  query.may_be_absent = may_be_absent || is_live;
  query.lines = query.level == LEVEL_METHOD;
  query.splits_overloads = query_is_exact_time(&query);
  query.kinds = false;
  if (query.frames == 0) query.frames = DEFAULT_FRAMES;
  // The class of an object or a lock, or the allocator, is no part of a trace.
  query.frames += hprof_is_sites(&query) || event == &events[EVENT_LOCK];
  const struct profile *profile = inquiry_load(inquiry, query, NULL);
  if (profile == NULL) return false;
  return !is_live || profile->census.was_ever_on ||
         profile_refuse(profile, event, inquiry->scope.path) == STATUS_DONE;
}

static bool load_events(struct inquiry *inquiry) {
  static const enum event_kind order[] = {EVENT_ALLOC, EVENT_CPU, EVENT_TIME, EVENT_LOCK};
  if (inquiry->query.event != NULL) return load_event(inquiry, inquiry->query.event, false);
  for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
    if (query_chooses_spans(&inquiry->query) && !events[order[i]].has_spans) continue;
    if (!load_event(inquiry, &events[order[i]], true)) return false;
  }
  return true;
}

// A CPU clock that covers only some of the calls would mislead.
static int value_of(const struct profile *profile) {
  const struct query *query = profile->query;
  if (hprof_is_sites(query)) {
    bool asks_for_sums = query->value_name != NULL && !query_is_of_state(query);
    return profile->census.runs > 0 && !asks_for_sums ? FIRST_LEVEL_VALUE : ALLOC_BYTES;
  }
  if (query->event == &events[EVENT_LOCK]) return LOCK_NS;
  if (!query_is_exact_time(query)) return query->value;
  if (query->value_name != NULL && (query->value == TIME_NS || query->value == TIME_CPU_NS)) {
    return query->value;
  }
  return profile->timing.clocks == CLOCKS_BOTH ? TIME_CPU_NS : TIME_NS;
}

// As ctime writes it.
static struct phrase date_of(const struct profile *profile) {
  struct phrase date = {""};
  time_t end = (time_t)(profile->range.to_ns / NS_PER_SECOND);
  strftime(date.text, sizeof date.text, "%a %b %e %T %Y", localtime_r(&end, &(struct tm){0}));
  return date;
}

static void write_sites_remark(FILE *out, const struct profile *profile) {
  struct builder line = {0};
  if (profile->query->event == &events[EVENT_NATIVE])
    fputs("SITES has native memory, by allocator. ", out);
  profile_describe_exactness(profile, &line);
  if (line.size > 0) {
    fprintf(out, "The allocations in SITES are %s.", builder_text(&line).bytes);
  } else {
    fputs("SITES is scaled up from samples.", out);
  }
  if (query_chooses_spans(profile->query)) {
    fputs(" Live memory belongs to no request, and shows as 0.", out);
  } else if (!profile->census.was_ever_on) {
    fputs(" Live objects are not recorded, and show as 0.", out);
  } else {
    fprintf(out, "\n  The live columns are %s for %s.",
            profile->query->adds_live ? "estimates" : "those",
            human_moment(profile->census.moment_ns).text);
  }
  if (profile->query->adds_live && profile->census.runs > 0 && profile->exactness.was_counting) {
    fputs(
        "\n  Counted traces hold only the creating method, so live objects have rows of their own.",
        out);
  }
  for (int i = 0; i < STATE_REMARKS; i++) {
    line.size = 0;
    profile_remark_on_state(profile, i, &line);
    if (line.size > 0) fprintf(out, "\n  Note: %s.", builder_text(&line).bytes);
  }
  free(line.bytes);
}

static void write_remark(FILE *out, const struct hprof_table *table) {
  const struct query *query = table->profile->query;
  if (query->is_estimate) {
    fputs("CPU TIME is an estimate from CPU samples: nothing was timed, so every count is 0.", out);
  } else if (query_is_exact_time(query) && table->value == TIME_CPU_NS) {
    fputs("CPU TIME is self time on the threads' CPU clocks, and counts calls.", out);
  } else if (query_is_exact_time(query)) {
    fputs(
        "CPU TIME is wall time here, and counts calls. It is self time without GC pauses.\n"
        "  The CPU clock takes the agent option clock=both, throughout the range.",
        out);
  } else if (hprof_is_sites(query)) {
    write_sites_remark(out, table->profile);
  } else if (query->event == &events[EVENT_LOCK]) {
    fputs("MONITOR TIME has the waits for monitors and for java.util.concurrent locks.", out);
  } else if (query->event == &events[EVENT_WALL]) {
    fputs("CPU SAMPLES counts wall-clock samples here, of threads in any state.", out);
  } else {
    fputs("CPU SAMPLES counts samples of the threads that were running.", out);
  }
  fputc('\n', out);
  if (table->omitted == 0) return;
  fprintf(out, "  The cutoff leaves out %s; --cutoff 0 keeps all.\n",
          human_counted(table->omitted, "row").text);
}

static void write_names(FILE *out, const struct hprof_names *names) {
  struct builder name = {0};
  for (unsigned id = 1; id < names->threads.count; id++) {
    name.size = 0;
    printable_add(&name, names->threads.items[id].name, "\"");
    fprintf(out, "THREAD START (obj=%x, id = %u, name=\"%s\", group=\"\")\n", id,
            FIRST_THREAD_ID - 1 + id, builder_text(&name).bytes);
  }
  free(name.bytes);
  for (unsigned id = 1; id < names->traces.count; id++) {
    fprintf(out, "TRACE %u:%s\n", FIRST_TRACE_ID - 1 + id, names->traces.items[id].name.bytes);
  }
}

static uint64_t count_in(const struct query *query, const uint64_t values[ROW_VALUES]) {
  if (query->is_estimate) return 0;
  if (query->event == &events[EVENT_LOCK]) return values[LOCK_WAITS];
  return values[query_is_exact_time(query) ? TIME_CALLS : CPU_SAMPLES];
}

static void write_rows(FILE *out, const struct hprof_table *table) {
  const struct profile *profile = table->profile;
  bool is_sites = hprof_is_sites(profile->query);
  struct builder name = {0};
  uint64_t so_far = 0;
  for (size_t i = 0; i < table->count && !ferror(out); i++) {
    const uint64_t *self = profile->tree.nodes[table->rows[i].node].self;
    so_far += self[table->value];
    fprintf(out, "%*zu %5.2f%% %5.2f%% ", is_sites ? 5 : 4, i + 1,
            percent_of(self[table->value], table->total), percent_of(so_far, table->total));
    if (is_sites) {
      fprintf(out, "%9" PRIu64 " %4" PRIu64 " %9" PRIu64 " %5" PRIu64,
              self[FIRST_LEVEL_VALUE + LIVE_BYTES], self[FIRST_LEVEL_VALUE + LIVE_OBJECTS],
              self[ALLOC_BYTES], self[ALLOC_OBJECTS]);
    } else {
      fprintf(out, "%7" PRIu64, count_in(profile->query, self));
    }
    const struct symbol *leaf = profile_symbol(profile, table->rows[i].node);
    name.size = 0;
    printable_add(&name, (struct text){leaf->name.bytes, leaf->function_size}, "");
    if (profile->query->event == &events[EVENT_LOCK]) builder_add_string(&name, " (Java)");
    fprintf(out, " %5u %s\n", table->rows[i].trace, builder_text(&name).bytes);
  }
  free(name.bytes);
}

static void write_table(FILE *out, const struct hprof_table *table) {
  const struct profile *profile = table->profile;
  bool is_time = query_is_about_time(profile->query);
  bool is_sites = hprof_is_sites(profile->query);
  bool is_locks = profile->query->event == &events[EVENT_LOCK];
  const char *title = is_sites   ? "SITES"
                      : is_locks ? "MONITOR TIME"
                      : is_time  ? "CPU TIME (ms)"
                                 : "CPU SAMPLES";
  if (is_locks) {
    fprintf(out, "%s BEGIN (total = %" PRIu64 " ms) %s\nrank   self  accum   count trace monitor\n",
            title, (table->total + NS_PER_MS / 2) / NS_PER_MS, date_of(profile).text);
  } else if (is_sites) {
    fprintf(out,
            "%s BEGIN (ordered by %s bytes) %s\n"
            "          percent          live          alloc'ed  stack class\n"
            " rank   self  accum     bytes objs     bytes  objs trace name\n",
            title, table->value == ALLOC_BYTES ? "allocated" : "live", date_of(profile).text);
  } else {
    uint64_t total = is_time ? (table->total + NS_PER_MS / 2) / NS_PER_MS
                             : profile->tree.nodes[TREE_ROOT].total[CPU_SAMPLES];
    fprintf(out, "%s BEGIN (total = %" PRIu64 ") %s\nrank   self  accum   count trace method\n",
            title, total, date_of(profile).text);
  }
  write_rows(out, table);
  fprintf(out, "%s END\n", title);
}

static void write_hprof_text(FILE *out, const struct inquiry *inquiry) {
  const struct profile *first = &inquiry->profiles[0];
  struct hprof_names names = {symbols_create(), symbols_create()};
  struct hprof_table tables[EVENT_KIND_COUNT];
  size_t count = 0;
  fprintf(out, "JAVA PROFILE 1.0.1, created %s\n\nWritten by Dunlin for %s.\n", date_of(first).text,
          human_range(first->range.from_ns, first->range.to_ns).text);
  for (const struct profile *profile = first; profile < first + inquiry->count; profile++) {
    if (!profile->is_recorded) continue;
    tables[count] = (struct hprof_table){.profile = profile, .value = value_of(profile)};
    hprof_table_fill(&tables[count], &names);
    write_remark(out, &tables[count++]);
  }
  fputs("\n--------\n\n", out);
  write_names(out, &names);
  for (size_t i = 0; i < count; i++) {
    write_table(out, &tables[i]);
    free(tables[i].rows);
  }
  symbols_release(&names.threads);
  symbols_release(&names.traces);
}

static enum status check(const struct query *query) {
  bool is_sampled = query->event == &events[EVENT_CPU] || query->event == &events[EVENT_WALL];
  if (query->is_of_file && (!is_sampled || query->value != 0)) {
    return BAD_USAGE(
        "of HPROF's tables, collapsed stacks can fill only that of samples; try --format pprof");
  }
  return check_has_stacks(query);
}

const struct format hprof_text_format = {
    .name = "hprof-text",
    .file_patterns = {"*.hprof.txt"},
    .check = check,
    .load = load_events,
    .write = write_hprof_text,
};
