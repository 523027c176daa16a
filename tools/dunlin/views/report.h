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
};

void report_write_text(FILE *out, const struct report *report);
void report_write_json(FILE *out, const struct report *report);

// `perf`, or `perf and timer` when runs differ. Writes nothing when there is none.
void write_engines(FILE *out, const struct profile *profile);

#endif
