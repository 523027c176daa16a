// What a report says about levels and exact counts, around its tables.
#include <stdlib.h>

#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/report.h"

void write_headed(FILE *out, const char *heading, struct builder *text) {
  enum { HEADING_WIDTH = 10 };
  if (text->size == 0) return;
  fprintf(out, "%-*s", HEADING_WIDTH, heading);
  printable_write_wrapped(out, builder_text(text), HEADING_WIDTH);
  text->size = 0;
}

void write_exactness(FILE *out, const struct profile *profile) {
  struct builder line = {0};
  profile_describe_exactness(profile, &line);
  if (line.size > 0 && profile->query->event == &events[EVENT_ALLOC]) {
    builder_add_string(&line, ". Counted stacks hold only the creating method");
  }
  write_headed(out, "Counts", &line);
  free(line.bytes);
}

void write_state_notes(FILE *out, const struct profile *profile) {
  struct builder line = {0};
  for (int i = 0; i < STATE_REMARKS; i++) {
    profile_remark_on_state(profile, i, &line);
    write_headed(out, "Note", &line);
  }
  free(line.bytes);
}

void write_memory_legend(FILE *out, const struct profile *profile) {
  const struct query *query = profile->query;
  if (query->event == &events[EVENT_LIVE]) {
    fputs(
        "Survived: has outlived a collection. Gens: how many GC generations the objects come "
        "from;\n"
        "a number that keeps rising is the sign of a leak.\n",
        out);
  } else if (query->event == &events[EVENT_NATIVE]) {
    fputs("Peak adds up each site's own peak, so for several sites it is an upper bound.\n", out);
  }
}
