// The report of what held the whole process up, and the parts of it that stand beside spans.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_STALLS_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_STALLS_H

#include "tools/dunlin/views/report.h"

void stalls_write_text(FILE *out, const struct report *report);
void stalls_write_json(FILE *out, const struct report *report);

// The cells for GC pauses and for each kind of stall. With NULL, their headings.
void stall_cells_write(FILE *out, const struct stall_sums *sums);

// The group's stalls by name, with `gc-ns` and `gc-pauses`. Group 0 is the total.
json_t *stalls_describe(const struct profile *profile, uint32_t group);

#endif
