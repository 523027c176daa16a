#include "tools/dunlin/formats/format.h"

const struct format *const formats[] = {
    &collapsed_format, &pprof_format, &hprof_text_format, &jfr_format, &speedscope_format,
    &html_format,      NULL};

const struct format *format_for_file(const char *path) {
  for (const struct format *const *format = formats; *format != NULL; format++) {
    for (const char *const *pattern = (*format)->file_patterns; *pattern != NULL; pattern++) {
      if (pattern_matches(*pattern, text_of(path))) return *format;
    }
  }
  return NULL;
}

enum status check_has_stacks(const struct query *query) {
  if (query->event == NULL || !event_is_of_process(kind_of(query->event))) return STATUS_DONE;
  bool is_gc = query->event == &events[EVENT_GC];
  return BAD_USAGE(
      "%s have no stacks to export; 'dunlin report --event %s --json' lists them, and --format "
      "pprof has their sums",
      is_gc ? "pauses" : "stalls", query->event->name);
}
