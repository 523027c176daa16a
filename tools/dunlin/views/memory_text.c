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
  write_headed(out, "Counts", &line);
  const struct query *query = profile->query;
  if (profile->exactness.was_counting && query->event == &events[EVENT_ALLOC]) {
    fputs("Stacks    with alloc=exact they hold only the creating method\n", out);
  }
  bool is_of_one_state = query->event == &events[EVENT_WALL] && query->value > WALL_NS;
  if ((query->event->levels != NULL && query->value != 0) || is_of_one_state) {
    fprintf(out, "Shares    of %s\n", query->event->values[query->value].name);
  }
  free(line.bytes);
}

void write_state_notes(FILE *out, const struct profile *profile) {
  struct builder line = {0};
  if (kind_of(profile->query->event) > EVENT_TIME && profile->note.size > 0) {
    builder_add(&line, (struct text){profile->note.bytes, profile->note.size});
    write_headed(out, "Note", &line);
  }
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
  } else if (query->event == &events[EVENT_NATIVE] && query_levels(query) != NULL) {
    fputs(
        "Peak adds up each site's own peak, so for several sites it is an upper bound. A site "
        "that\n"
        "has held nothing for a while has none.\n",
        out);
  }
}
