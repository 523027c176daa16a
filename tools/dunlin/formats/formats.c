#include "tools/dunlin/formats/format.h"

const struct format *const formats[] = {
    &collapsed_format,  &pprof_format, &hprof_text_format, &jfr_format,
    &speedscope_format, &html_format,  &otlp_format,       NULL};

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

enum status check_sums(const struct query *query) {
  bool is_of_process = query->event != NULL && event_is_of_process(kind_of(query->event));
  if (!is_of_process || query->grouping != BY_THREAD) return STATUS_DONE;
  return BAD_USAGE("--event %s belongs to no thread; try --by jvm or --by minute",
                   query->event->name);
}

void keep_only_totals(const struct tree *stacks, uint32_t group, uint32_t frames,
                      struct tree *result, uint32_t into) {
  (void)stacks, (void)group, (void)frames, (void)result, (void)into;
}

void add_pause_frames(struct profile *profile) {
  struct symbol mark = {.name = text_of("[GC pause]"), .kind = FRAME_MARK};
  mark.function_size = mark.name.size;
  uint32_t symbol = symbols_add(&profile->symbols, &mark);
  struct tree *tree = &profile->tree;
  for (uint32_t id = 0, count = (uint32_t)tree->count; id < count; id++) {
    uint64_t ns = tree->nodes[id].self[TIME_GC_NS];
    if (ns == 0) continue;
    uint32_t pause = tree_child(tree, id, symbol);
    tree->nodes[pause].self[TIME_NS] = tree->nodes[pause].total[TIME_NS] = ns;
  }
}
