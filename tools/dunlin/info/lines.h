// The lines of `info`: a heading, which may be empty, and then the facts.
#ifndef DUNLIN_TOOLS_DUNLIN_INFO_LINES_H
#define DUNLIN_TOOLS_DUNLIN_INFO_LINES_H

#include "tools/dunlin/support/printable.h"

enum { HEADING_WIDTH = 15 };

static inline void start_line(FILE *out, const char *heading) {
  fprintf(out, "  %-*s", HEADING_WIDTH - 2, heading);
}

// Writes nothing when there is no text.
static inline void write_line(FILE *out, const char *heading, struct text text) {
  if (text.size == 0) return;
  start_line(out, heading);
  printable_write(out, text);
  fputc('\n', out);
}

#endif
