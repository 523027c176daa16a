// What a recording holds, costs and has lost. The text is written from the JSON, so they agree.
#ifndef DUNLIN_TOOLS_DUNLIN_INFO_INFO_H
#define DUNLIN_TOOLS_DUNLIN_INFO_INFO_H

#include <stdio.h>

#include "tools/dunlin/query/recording.h"

// `*info` is the object that docs/json.md describes. Release it whatever the result.
enum status info_collect(struct recording *recording, json_t **info);

// The same within another's visit. The visitor's state is the collector, which info_finish frees.
struct info_collector *info_begin(const struct recording *recording);
segment_visitor info_add_segment;
json_t *info_finish(struct info_collector *collector);

// Unless it is to show `all`, it shortens long lists of runs, notes and names.
void info_write_text(FILE *out, json_t *info, bool all);

// A run's `timing` after this segment, given what it was `before`. JSON's null if it was never on.
json_t *info_describe_timing(const struct segment *segment, json_t *before);
void info_write_timing(FILE *out, json_t *timing, bool all);

// The methods that `time` or `span` matched, and that could not be given probes.
json_t *info_describe_skipped(const struct segment *segment);
void info_write_skipped(FILE *out, json_t *skipped, const char *heading, bool all);

// A line for each of the latest runs, and one for all those before them.
void info_write_run_table(FILE *out, json_t *runs);

#endif
