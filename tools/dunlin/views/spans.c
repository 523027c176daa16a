#include "tools/dunlin/views/spans.h"

#include <sys/param.h>

const struct view spans_view = {.name = "spans"};

double span_row_rate(const struct profile *profile, const struct span_row *row) {
  struct range range = profile->range;
  uint64_t idle_ns = profile->gaps_ns;
  if (json_object_size(profile->processes) == 1) idle_ns += profile->coverage.off_ns;
  if (row->group != 0 && profile->query->grouping == BY_MINUTE) {
    uint64_t minute_ns = profile->symbols.items[row->group].rank * NS_PER_MINUTE;
    range =
        (struct range){MAX(range.from_ns, minute_ns), MIN(range.to_ns, minute_ns + NS_PER_MINUTE)};
    idle_ns = 0;
  }
  // Spans are counted once a second.
  uint64_t ns =
      range.to_ns > range.from_ns + idle_ns ? range.to_ns - range.from_ns - idle_ns : NS_PER_SECOND;
  return (double)row->values[SPAN_COUNT] * (double)NS_PER_SECOND / (double)ns;
}

bool span_row_reaches_cutoff(const struct profile *profile, const struct span_row *row) {
  const struct query *query = profile->query;
  if (row->group != 0 && query->grouping != BY_THREAD) return true;
  return percent_of(row->values[query->value], profile->totals[query->value]) >=
         query->cutoff_percent;
}

// Without the package.
static struct text simple_name(const struct symbol *symbol, int dots_kept) {
  size_t start = symbol->method_size;
  for (; start > 0; start--) {
    if (symbol->name.bytes[start - 1] == '.' && dots_kept-- == 0) break;
  }
  return (struct text){symbol->name.bytes + start, symbol->name.size - start};
}

static struct text short_frame(const struct symbol *symbol) {
  return frame_is_java(symbol->kind) ? simple_name(symbol, 1) : symbol->name;
}

static void add_lock(const struct symbol *lock, struct builder *line) {
  struct text name = simple_name(lock, 0);
  bool takes_an = name.size > 0 && strchr("AEIOaeio", name.bytes[0]) != NULL;
  builder_add_string(line, takes_an ? "waited for an " : "waited for a ");
  builder_add(line, name);
}

void cause_describe(const struct request_study *study, const struct cause *cause,
                    struct builder *line) {
  static const char *const verbs[CAUSE_KINDS] = {
      [CAUSE_CPU] = "ran",
      [CAUSE_LOCK] = "waited for a lock",
      [CAUSE_GC] = "was paused for GC",
      [CAUSE_SLEEP] = "slept",
      [CAUSE_IO] = "waited for I/O",
      [CAUSE_CORE] = "waited for a core",
      [CAUSE_HELD] = "was held by the JVM",
      [CAUSE_UNKNOWN] = "waited, and no sample says where",
  };
  const struct symbol *symbols = study->spots.symbols->items;
  const struct spot *spot = &study->spots.items[cause->spot];
  if (spot->lock != 0) {
    add_lock(&symbols[spot->lock], line);
  } else {
    builder_add_string(line, verbs[cause->kind]);
  }
  if (spot->method == 0) return;
  builder_add_string(line, " in ");
  builder_add(line, short_frame(&symbols[spot->method]));
}

void cause_add_stack(const struct request_study *study, const struct cause *cause,
                     struct builder *line) {
  const struct spot *spot = &study->spots.items[cause->spot];
  for (uint32_t i = 0; i < spot->count && spot->count > 1; i++) {
    uint32_t frame = spot->frames[i];
    builder_add_string(line, i == 0 ? ": " : " ← ");
    builder_add(line, frame == SKIPPED_FRAMES ? text_of("…")
                                              : short_frame(&study->spots.symbols->items[frame]));
  }
}
