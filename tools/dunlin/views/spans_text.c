#include "tools/dunlin/views/spans.h"

#include <stdlib.h>

#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/cell.h"
#include "tools/dunlin/views/stalls.h"

enum { RATE_WIDTH = 7, LATENCY_WIDTH = DURATION_WIDTH + 1 };

struct writer {
  FILE *out;
  const struct profile *profile;
  int count_width;
  bool has_stalls;
  bool has_inexact_max;
  size_t omitted;
};

static void write_headings(const struct writer *writer, const char *last) {
  cell_write(writer->out, writer->count_width, "Count");
  cell_write(writer->out, RATE_WIDTH, "Rate/s");
  for (int i = QUANTILE_MEDIAN; i < QUANTILES; i++)
    cell_write(writer->out, LATENCY_WIDTH, quantiles[i].heading);
  if (writer->has_stalls) stall_cells_write(writer->out, NULL);
  fprintf(writer->out, "%s\n", last);
}

static void write_row(struct writer *writer, const struct span_row *row) {
  const struct profile *profile = writer->profile;
  FILE *out = writer->out;
  cell_write(out, writer->count_width, human_count(row->values[SPAN_COUNT]).text);
  cell_write(out, RATE_WIDTH, human_rate(span_row_rate(profile, row)).text);
  for (int i = QUANTILE_MEDIAN; i < QUANTILES; i++) {
    bool is_inexact = i == QUANTILE_MAX && !row->has_exact_max && row->latency.count > 0;
    struct phrase cell;
    snprintf(cell.text, sizeof cell.text, "%s%.32s", is_inexact ? "~" : "",
             row->latency.count > 0 ? cell_duration(row->latency.ns[i]).text : "-");
    cell_write(out, LATENCY_WIDTH, cell.text);
    writer->has_inexact_max |= is_inexact;
  }
  struct stall_sums sums = stalls_of(&profile->stalls, row->group);
  if (writer->has_stalls) stall_cells_write(out, &sums);
  printable_write(out, profile->symbols.items[row->group != 0 ? row->group : row->name].name);
  fputc('\n', out);
}

static void write_names(struct writer *writer, size_t most) {
  const struct span_rows *rows = &writer->profile->spans;
  write_headings(writer, "Span");
  for (size_t i = 0, shown = 0; i < rows->count; i++) {
    const struct span_row *row = &rows->items[i];
    if (row->group != 0) continue;
    if (span_row_reaches_cutoff(writer->profile, row) && (most == 0 || shown++ < most)) {
      write_row(writer, row);
    } else {
      writer->omitted++;
    }
  }
}

static void write_groups(struct writer *writer) {
  const struct profile *profile = writer->profile;
  enum grouping grouping = profile->query->grouping;
  bool shows_name = false;
  writer->has_stalls = grouping != BY_THREAD;
  for (size_t i = 0; i < profile->spans.count; i++) {
    const struct span_row *row = &profile->spans.items[i];
    bool reaches_cutoff = span_row_reaches_cutoff(profile, row);
    if (row->group != 0) {
      if (shows_name && reaches_cutoff) write_row(writer, row);
      writer->omitted += !(shows_name && reaches_cutoff);
    } else if ((shows_name = reaches_cutoff)) {
      fputc('\n', writer->out);
      printable_write(writer->out, profile->symbols.items[row->name].name);
      fprintf(writer->out, " by %s\n", grouping_names[grouping]);
      write_headings(writer, grouping_headings[grouping]);
    }
  }
}

static struct writer writer_for(FILE *out, const struct profile *profile) {
  return (struct writer){out, profile,
                         .count_width = cell_width_of_count(profile->totals[SPAN_COUNT])};
}

void spans_write_table(FILE *out, const struct profile *profile, size_t most) {
  struct writer writer = writer_for(out, profile);
  write_names(&writer, most);
}

void spans_write_text(FILE *out, const struct report *report, const struct request_study *study) {
  const struct profile *profile = report->profile;
  struct writer writer = writer_for(out, profile);
  report_write_heading(out, report);
  if (profile->spans.count > 0) {
    fputc('\n', out);
    write_names(&writer, 0);
  }
  if (profile->query->grouping != BY_NOTHING) write_groups(&writer);
  if (writer.omitted > 0) {
    fprintf(out, "Not shown: %s under %g%%. --cutoff 0 shows all.\n",
            human_counted(writer.omitted, "row").text, profile->query->cutoff_percent);
  }
  if (writer.has_inexact_max)
    fputs("~ Within 2%, like the percentiles: that request was not kept.\n", out);
  requests_write_text(out, profile, study);
}
