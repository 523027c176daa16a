#include "tools/dunlin/metrics/named.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/recording/format.h"
#include "tools/dunlin/metrics/exposition.h"

// The highest values that an entry has had. What they grow by is added to the name that shows it.
struct held_entry {
  bool is_known;
  enum book book;
  uint32_t shown;
  uint32_t first_cell;
};

// It may stand for several entries: those with no room, or whose names are spelled alike.
struct shown_name {
  enum book book;
  uint32_t first_cell;
  uint64_t hash;
  char *label;
};

// The label is NULL where names are not shown.
static const struct {
  const char *label;
  size_t sure_names;
} BOOKS[BOOK_COUNT] = {
    [BOOK_SPANS] = {"span", 10},
    [BOOK_METHODS] = {"method", 30},
    [BOOK_COUNTERS] = {"counter", 30},
    [BOOK_EXCEPTIONS] = {"exception", 20},
    [BOOK_CLASSES] = {"loader", 5},
    [BOOK_THREADS] = {"thread", 10},
    [BOOK_COMPILATIONS] = {"compilation", 4},
};

static const struct named_row {
  enum book book;
  struct family family;
  size_t cell;
} ROWS[] = {
    {BOOK_PAUSES,
     .family = {"dunlin_gc_pause_seconds", "Stop-the-world GC pauses.", .type = METRIC_HISTOGRAM}},
    {BOOK_SPANS,
     .family = {"dunlin_span_duration_seconds", "Spans that ended.", .type = METRIC_HISTOGRAM}},
    {BOOK_METHODS, {"dunlin_method_calls_total", .help = "Calls of a timed method."}, CELL_CALLS},
    {BOOK_METHODS,
     {"dunlin_method_seconds_total", "Time in a timed method and all that it calls.",
      .is_in_seconds = true},
     CELL_TOTAL_NS},
    {BOOK_METHODS,
     {"dunlin_method_self_seconds_total", "Time in a timed method, less timed callees and pauses.",
      .is_in_seconds = true},
     CELL_SELF_NS},
    {BOOK_COUNTERS, .family = {"dunlin_counts_total", .help = "Counts made through the Java API."}},
    {BOOK_EXCEPTIONS, .family = {"dunlin_exceptions_total", .help = "Exceptions created."}},
    {BOOK_CLASSES, .family = {"dunlin_classes_loaded_total", .help = "Classes loaded."}},
    {BOOK_THREADS, .family = {"dunlin_threads_started_total", .help = "Threads started."}},
    {BOOK_COMPILATIONS, .family = {"dunlin_compilations_total", .help = "Methods compiled."}},
};

static uint32_t add_cells(struct named *named, enum book book) {
  size_t first = named->cell_count;
  named->cell_count += book_cells(book);
  named->cells = reserve(named->cells, &named->cell_capacity, named->cell_count, sizeof(uint64_t));
  memset(named->cells + first, 0, book_cells(book) * sizeof(uint64_t));
  return (uint32_t)first;
}

static bool take_room(struct named *named, enum book book, struct text name) {
  if (BOOKS[book].label == NULL || text_equal(name, text_of(LEDGER_OVERFLOW))) return true;
  size_t series = book_cells(book) + (book == BOOK_SPANS);  // `+Inf`
  if (named->names[book] >= BOOKS[book].sure_names) {
    if (*named->spare_series < series) return false;
    *named->spare_series -= series;
    named->borrowed_series += series;
  }
  named->names[book]++;
  return true;
}

// False when it has no room.
static bool show(struct named *named, enum book book, struct text name, uint32_t *index) {
  struct builder label = {0};
  if (BOOKS[book].label != NULL) exposition_add_label(&label, BOOKS[book].label, name);
  uint64_t hash = format_hash(builder_text(&label).bytes, label.size, book);
  for (*index = 0; *index < named->shown_count; ++*index) {
    const struct shown_name *shown = &named->shown[*index];
    if (shown->hash == hash && shown->book == book && strcmp(shown->label, label.bytes) == 0) break;
  }
  bool is_new = *index == named->shown_count;
  if (!is_new || !take_room(named, book, name)) {
    free(label.bytes);
    return !is_new;
  }
  named->shown =
      reserve(named->shown, &named->shown_capacity, ++named->shown_count, sizeof *named->shown);
  named->shown[*index] = (struct shown_name){book, add_cells(named, book), hash, label.bytes};
  return true;
}

static const struct held_entry *hold(struct named *named, const struct ledger_entry *entry) {
  named->entries =
      reserve(named->entries, &named->entry_capacity, entry->id + 1, sizeof *named->entries);
  while (named->entry_count <= entry->id) {
    named->entries[named->entry_count++] = (struct held_entry){0};
  }
  struct held_entry *held = &named->entries[entry->id];
  if (held->is_known) return held;
  *held = (struct held_entry){true, entry->book, .first_cell = add_cells(named, entry->book)};
  if (!show(named, entry->book, entry->name, &held->shown)) {
    show(named, entry->book, text_of(LEDGER_OVERFLOW), &held->shown);
  }
  return held;
}

void named_take(struct named *named, const struct ledger_entry *entry) {
  const struct held_entry *held = hold(named, entry);
  if (held->book != entry->book) return;
  uint64_t *highest = named->cells + held->first_cell;
  uint64_t *shown = named->cells + named->shown[held->shown].first_cell;
  for (size_t i = 0; i < book_cells(entry->book); i++) {
    if (entry->cells[i] <= highest[i]) continue;
    shown[i] += entry->cells[i] - highest[i];
    highest[i] = entry->cells[i];
  }
}

// The series are there before the first pause, so that a rate sees it.
void named_take_pause_totals(struct named *named, const struct segment *segment) {
  const struct event_totals *totals = &segment->totals[EVENT_GC];
  if (totals->records == 0 && segment_property(segment, "gc.enabled") == NULL) return;
  show(named, BOOK_PAUSES, text_of(""), &(uint32_t){0});
  named->pauses = MAX(named->pauses, totals->values[GC_PAUSES]);
  named->paused_ns = MAX(named->paused_ns, totals->values[GC_NS]);
}

void named_release(struct named *named) {
  *named->spare_series += named->borrowed_series;
  for (size_t i = 0; i < named->shown_count; i++) free(named->shown[i].label);
  free(named->shown);
  free(named->entries);
  free(named->cells);
}

static void write_jvm(FILE *out, struct named_row *row, const struct labelled_named *jvm) {
  const struct named *named = jvm->named;
  for (size_t i = 0; i < named->shown_count; i++) {
    const struct shown_name *shown = &named->shown[i];
    if (shown->book != row->book) continue;
    struct series series = {jvm->jvm_labels, *shown->label ? shown->label : NULL};
    const uint64_t *cells = named->cells + shown->first_cell;
    if (row->family.type != METRIC_HISTOGRAM) {
      exposition_write(out, &row->family, series, cells[row->cell]);
      continue;
    }
    bool is_pauses = row->book == BOOK_PAUSES;
    struct distribution distribution = {ledger_edges_ns, cells + CELL_FIRST_EDGE, LEDGER_EDGES,
                                        MAX(cells[CELL_COUNT], is_pauses ? named->pauses : 0),
                                        MAX(cells[CELL_NS], is_pauses ? named->paused_ns : 0)};
    exposition_write_histogram(out, &row->family, series, &distribution);
  }
}

void named_write(FILE *out, const struct labelled_named *jvms, size_t count) {
  for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
    struct named_row row = ROWS[i];
    for (size_t j = 0; j < count; j++) write_jvm(out, &row, &jvms[j]);
  }
}
