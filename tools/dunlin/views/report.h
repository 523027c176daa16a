// Writes a profile in a view, for people or as JSON.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_REPORT_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_REPORT_H

#include <stdio.h>

#include "tools/dunlin/query/arrange.h"
#include "tools/dunlin/views/view.h"

struct report {
  const struct view *view;
  const struct scope *scope;
  const struct profile *profile;  // arranged
  struct arrangement arrangement;
  struct omitted omitted;
  int screen_width;  // 0: not a terminal
};

static inline bool report_has_latency(const struct report *report) {
  const struct query *query = report->profile->query;
  return query_is_exact_time(query) &&
         (report->view->has_latency || (report->view == &timed_traces_view && query->frames == 1));
}

void report_write_text(FILE *out, const struct report *report);
void report_write_json(FILE *out, const struct report *report);

// The parts of them that the reports of pauses, spans and stalls share.
extern const char *const grouping_headings[];
void report_write_heading(FILE *out, const struct report *report);
void report_write_group_heading(FILE *out, const struct profile *profile, uint32_t group);
json_t *report_describe(const struct report *report);
json_t *report_describe_omitted(double cutoff_percent, struct omitted omitted);
json_t *report_describe_latency(const struct latency *latency);

// The parts of the text that only the time event has. `marks` are those that the tables used.
void write_timing_settings(FILE *out, const struct profile *profile);
void write_timing_notes(FILE *out, const struct profile *profile);
void write_timing_legend(FILE *out, const struct profile *profile, unsigned marks);

// Those of the events of memory.
void write_exactness(FILE *out, const struct profile *profile);
void write_state_notes(FILE *out, const struct profile *profile);
void write_pause_summary(FILE *out, const struct profile *profile);
void write_memory_legend(FILE *out, const struct profile *profile);

// One line of a heading, or several if it is long. Writes nothing for no text, and empties it.
void write_headed(FILE *out, const char *heading, struct builder *text);

void write_filter(FILE *out, const char *heading, const struct patterns *patterns);
void write_keys(FILE *out, json_t *object, const char *between);

// `perf`, or `perf and timer` when runs differ. Writes nothing when there is none.
void write_engines(FILE *out, const struct profile *profile);

#endif
