// The formats of `dunlin export`. A new one is a file that defines it and a row in formats.c.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_FORMAT_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_FORMAT_H

#include <stdio.h>

#include "tools/dunlin/query/inquiry.h"

struct format {
  const char *name;
  const char *file_patterns[4];  // the names that imply it; ends with NULL
  bool is_binary;
  bool has_pause_frames;  // below timed calls, so that stacks add up to the report's total
  // Refuses what the format cannot hold. NULL: as check_has_stacks.
  enum status (*check)(const struct query *query);
  // Loads the format's profiles, or says why not. NULL: one profile of whole stacks, arranged.
  bool (*load)(struct inquiry *inquiry);
  // Write errors stay in `out`.
  void (*write)(FILE *out, const struct inquiry *inquiry);
  // In its place, for a format that reads the samples as it writes, and says what it finds.
  enum status (*stream)(FILE *out, struct inquiry *inquiry);
};

extern const struct format collapsed_format, pprof_format, hprof_text_format;
extern const struct format jfr_format, speedscope_format, html_format, otlp_format;

// Refuses pauses and stalls.
enum status check_has_stacks(const struct query *query);

// Refuses them only by thread.
enum status check_sums(const struct query *query);

// For a profile that is loaded to find errors and totals.
reducer keep_only_totals;

// A timed call's total has its GC pauses already, and its self time does not.
void add_pause_frames(struct profile *profile);

// Ends with NULL.
extern const struct format *const formats[];

// NULL when the name implies none.
const struct format *format_for_file(const char *path);

#endif
