#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/cell.h"
#include "tools/dunlin/views/pauses.h"

// Up to this many pauses are all shown.
enum { FEW_PAUSES = 100 };
enum { SITES_SHOWN = 3, LEAST_SITE_PERCENT = 10 };
enum { NUMBER_WIDTH = 7, CLOCK_WIDTH = 12, DATE_WIDTH = 11, BYTES_WIDTH = 10, OBJECTS_WIDTH = 12 };

const struct view pauses_view = {.name = "pauses"};

struct latency pause_lengths(const struct profile *profile) {
  const struct latency *found = latencies_find(&profile->latencies, 0, 0);
  struct latency lengths = found != NULL ? *found : (struct latency){0};
  const struct gc_pause *longest = &profile->pauses.longest[0];
  if (longest->count != 1) return lengths;
  for (int i = 0; i < QUANTILES; i++) {
    if (lengths.ns[i] == lengths.ns[QUANTILES - 1]) lengths.ns[i] = longest->ns;
  }
  return lengths;
}

struct writer {
  FILE *out;
  const struct profile *profile;
  bool shows_dates, shows_only_notable;
  bool has_headings;
  uint64_t run_id;
  uint64_t omitted;
  bool has_gap, has_partial, has_joined;
};

static int time_width(const struct writer *writer) {
  return CLOCK_WIDTH + (writer->shows_dates ? DATE_WIDTH : 0);
}

static void write_headings(struct writer *writer, uint64_t run_id) {
  FILE *out = writer->out;
  writer->has_headings = true;
  writer->run_id = run_id;
  fputc('\n', out);
  if (json_object_size(writer->profile->runs) > 1) {
    fputs("JVM ", out);
    printable_write(out, text_at(writer->profile->runs, run_id_spell(run_id).text));
    fputc('\n', out);
  }
  cell_write(out, NUMBER_WIDTH, "Pause");
  cell_write(out, -time_width(writer), "Time");
  fprintf(out, "%*s", DURATION_WIDTH, "Length");
  if (pauses_have_allocations(writer->profile)) {
    fprintf(out, "  %*s  %*s  Top sites since the pause before", BYTES_WIDTH, "Allocated",
            OBJECTS_WIDTH, "Objects");
  }
  fputc('\n', out);
}

static void write_amount(struct writer *writer, const struct pause_row *row, int width,
                         struct phrase amount) {
  const char *mark = row->is_partial                                ? ">"
                     : exactness_holds(&writer->profile->exactness) ? ""
                                                                    : "~";
  struct phrase marked;
  snprintf(marked.text, sizeof marked.text, "%s%.64s", mark, amount.text);
  fprintf(writer->out, "  %*s", width, marked.text);
}

static void write_allocations(struct writer *writer, const struct pause_row *row) {
  FILE *out = writer->out;
  write_amount(writer, row, BYTES_WIDTH, human_bytes(row->bytes));
  write_amount(writer, row, OBJECTS_WIDTH, human_count(row->objects));
  writer->has_partial |= row->is_partial;
  int indent = NUMBER_WIDTH + time_width(writer) + DURATION_WIDTH + BYTES_WIDTH + OBJECTS_WIDTH +
               4 * CELL_GAP;
  for (size_t i = 0; i < MIN(row->site_count, SITES_SHOWN); i++) {
    const struct pause_site *site = &row->sites[i];
    double percent = percent_of(site->bytes, row->bytes);
    if (i > 0 && percent < LEAST_SITE_PERCENT) break;
    if (i > 0) fprintf(out, "\n%*s", indent, "");
    fprintf(out, "  %3.0f%% ", percent);
    printable_write(out, site->allocated_class);
    if (site->creator.size > 0) fputs(" in ", out);
    printable_write(out, site->creator);
  }
}

static void write_row(void *state, const struct pause_row *row) {
  struct writer *writer = state;
  const struct profile *profile = writer->profile;
  const struct gc_pause *pause = &row->pause;
  FILE *out = writer->out;
  bool is_same_run = writer->has_headings && pause->run_id == writer->run_id;
  if (pause->count == 0 && !is_same_run) return;
  if (pause->count > 0 && (writer->shows_only_notable ? !pause_summary_has(&profile->pauses, pause)
                                                      : !pause_reaches_cutoff(profile, pause))) {
    writer->omitted += pause->count;
    writer->has_gap = true;
    return;
  }
  if (!is_same_run) write_headings(writer, pause->run_id);
  if (writer->has_gap) fprintf(out, "%*s...\n", NUMBER_WIDTH - 3, "");
  writer->has_gap = false;
  writer->has_joined |= pause->count > 1;
  struct phrase number = {"end"};
  if (pause->count == 1) snprintf(number.text, sizeof number.text, "%" PRIu64, pause->number);
  if (pause->count > 1) {
    snprintf(number.text, sizeof number.text, "%" PRIu64 "-%" PRIu64,
             pause->number - pause->count + 1, pause->number);
  }
  cell_write(out, NUMBER_WIDTH, number.text);
  struct phrase instant = human_instant(pause->time_ns);
  if (writer->shows_dates) fprintf(out, "%.*s ", DATE_WIDTH - 1, instant.text);
  fprintf(out, "%.*s  ", CLOCK_WIDTH, instant.text + DATE_WIDTH);
  cell_write_last(out, DURATION_WIDTH, pause->count > 0 ? cell_duration(pause->ns).text : "-");
  if (pauses_have_allocations(profile)) write_allocations(writer, row);
  fputc('\n', out);
}

void write_pause_summary(FILE *out, const struct profile *profile) {
  if (profile->pauses.rows == 0) return;
  struct latency lengths = pause_lengths(profile);
  fprintf(out, "Lengths   median %s, p99 %s, longest %s (pause %" PRIu64 ")\n",
          cell_duration(lengths.ns[QUANTILE_MEDIAN]).text,
          cell_duration(lengths.ns[QUANTILE_P99]).text,
          cell_duration(profile->pauses.longest[0].ns).text, profile->pauses.longest[0].number);
  uint64_t range_ns = profile->range.to_ns - profile->range.from_ns;
  if (json_object_size(profile->processes) == 1 && range_ns > profile->gaps_ns) {
    fprintf(out, "Paused    %s of the time\n",
            human_share(profile->totals[GC_NS], range_ns - profile->gaps_ns).text);
  }
  if (!pauses_have_allocations(profile)) {
    fputs("Note      the alloc option would add what was allocated between the pauses\n", out);
  } else if (profile->exactness.was_off && !profile->exactness.was_counting) {
    fputs("Note      alloc sampling was off for part of this range\n", out);
  }
}

static void write_legend(const struct writer *writer) {
  FILE *out = writer->out;
  const struct exactness *exactness = &writer->profile->exactness;
  bool has_marks = writer->has_headings && pauses_have_allocations(writer->profile) &&
                   !exactness_holds(exactness);
  if (writer->omitted > 0 || has_marks || writer->has_partial || writer->has_joined)
    fputc('\n', out);
  if (writer->omitted > 0 && writer->shows_only_notable) {
    fprintf(out, "Not shown: %s, all but the %d longest and the %d latest. --cutoff 0 shows all.\n",
            human_counted(writer->omitted, "pause").text, LONGEST_PAUSES, LATEST_PAUSES);
  } else if (writer->omitted > 0) {
    fprintf(out, "Not shown: %s under %g%% of the total. --cutoff 0 shows all.\n",
            human_counted(writer->omitted, "pause").text, writer->profile->query->cutoff_percent);
  }
  if (has_marks) {
    fputs(exactness->was_counting
              ? "~ Not exact, as the heading says.\n"
              : "~ An estimate from samples; alloc=exact counts every object.\n",
          out);
  }
  if (writer->has_partial) fputs("> Only a part: the pause before is not in the recording.\n", out);
  if (writer->has_joined)
    fputs("A row of several pauses has their sum: they came too fast to be kept apart.\n", out);
}

enum status pauses_write_text(FILE *out, const struct report *report, struct recording *recording,
                              const bool *plan) {
  const struct profile *profile = report->profile;
  const struct node *nodes = profile->tree.nodes;
  report_write_heading(out, report);
  if (profile->query->grouping != BY_NOTHING) {
    fputc('\n', out);
    for (uint32_t id = nodes[TREE_ROOT].first_child; id != NO_NODE; id = nodes[id].next_sibling) {
      report_write_group_heading(out, profile, id);
    }
  }
  struct writer writer = {
      out, profile,
      .shows_dates = strncmp(human_instant(profile->range.from_ns).text,
                             human_instant(profile->range.to_ns).text, DATE_WIDTH) != 0,
      .shows_only_notable = !profile->query->has_cutoff && profile->pauses.rows > FEW_PAUSES};
  enum status status = pause_list_visit(recording, plan, profile->query, write_row, &writer);
  write_legend(&writer);
  return status;
}
