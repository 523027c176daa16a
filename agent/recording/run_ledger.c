// A method's total is the time of the samples that have it anywhere in their stacks, once each.
// Climbing every stack would be quadratic in deep recursion. So the ledger walks from one sample's
// context to the next, and a method earns what is added between entering it and leaving it.
#include "agent/recording/run_ledger.h"

#include "lockfree/log_buckets.h"

enum { DEEPEST_COUNT = 3 };

static const char *const TITLES[BOOK_COUNT] = {
    [BOOK_COUNTERS] = "Application counters", [BOOK_EXCEPTIONS] = "Exceptions created",
    [BOOK_CLASSES] = "Classes loaded",        [BOOK_THREADS] = "Threads started",
    [BOOK_COMPILATIONS] = "Methods compiled",
};

static struct context_step step_of(const struct run_ledger *ledger, uint32_t context) {
  return ledger->ids.context(ledger->ids.owner, context);
}

static struct ledger_row *overflow_row(struct run_ledger *ledger, enum book book) {
  return ledger_table_row(&ledger->table, book,
                          &(struct function){.name = text_of(LEDGER_OVERFLOW)});
}

static struct ledger_row *row_of(struct run_ledger *ledger, enum book book, uint32_t frame) {
  struct recent_frame *recent = &ledger->recent[frame % RECENT_FRAMES];
  if (recent->row && recent->frame == frame && recent->row->book == book) return recent->row;
  struct function function = ledger->ids.function(ledger->ids.owner, frame);
  bool is_mark = book == BOOK_METHODS && !function.holder.size;
  recent->frame = frame;
  return recent->row = is_mark ? overflow_row(ledger, book)
                               : ledger_table_row(&ledger->table, book, &function);
}

static void walk_to(struct run_ledger *ledger, uint32_t context) {
  for (uint32_t from = ledger->context, to = context; from != to;) {
    bool is_leaving = from > to;
    struct context_step step = step_of(ledger, is_leaving ? from : to);
    struct ledger_row *row = row_of(ledger, BOOK_METHODS, step.frame);
    if (is_leaving) {
      if (--row->depth == 0) row->cells[CELL_TOTAL_NS] += ledger->timed_ns - row->entered_ns;
      from = step.parent;
    } else {
      if (row->depth++ == 0) row->entered_ns = ledger->timed_ns;
      to = step.parent;
    }
  }
  ledger->context = context;
}

static void add_time(struct run_ledger *ledger, const struct sample *sample) {
  walk_to(ledger, sample->context);
  struct ledger_row *row = row_of(ledger, BOOK_METHODS, step_of(ledger, sample->context).frame);
  row->cells[CELL_CALLS] += sample->values[TIME_CALLS];
  row->cells[CELL_SELF_NS] += sample->values[TIME_NS];
  ledger->timed_ns += sample->values[TIME_NS] + sample->values[TIME_GC_NS];
}

// The stack is a title, what was counted, and perhaps where.
static struct ledger_row *count_row(struct run_ledger *ledger, uint32_t context) {
  struct context_step title = step_of(ledger, context), counted = title;
  for (int depth = 1; depth < DEEPEST_COUNT && title.parent != CONTEXT_ROOT; depth++) {
    counted = title;
    title = step_of(ledger, title.parent);
  }
  struct text name = ledger->ids.function(ledger->ids.owner, title.frame).name;
  for (enum book book = BOOK_COUNTERS; book < BOOK_OTHER_COUNTS; book++) {
    if (text_equal(name, text_of(TITLES[book]))) return row_of(ledger, book, counted.frame);
  }
  return overflow_row(ledger, BOOK_OTHER_COUNTS);
}

// Pauses that could not be kept apart each count with their mean.
static void add_pauses(struct run_ledger *ledger, uint64_t count, uint64_t ns) {
  uint64_t *cells = ledger_table_row(&ledger->table, BOOK_PAUSES, &(struct function){0})->cells;
  cells[CELL_COUNT] += count;
  cells[CELL_NS] += ns;
  size_t edge = 0;
  while (count && edge < LEDGER_EDGES && ledger_edges_ns[edge] < ns / count) edge++;
  if (edge < LEDGER_EDGES) cells[CELL_FIRST_EDGE + edge] += count;
}

void run_ledger_add_sample(struct run_ledger *ledger, const struct sample *sample) {
  const uint64_t *values = sample->values;
  if (sample->event == EVENT_TIME) add_time(ledger, sample);
  if (sample->event == EVENT_GC) add_pauses(ledger, values[GC_PAUSES], values[GC_NS]);
  if (sample->event == EVENT_COUNTER) count_row(ledger, sample->context)->cells[0] += values[0];
  if (sample->event == EVENT_SPAN) {
    struct ledger_row *row = row_of(ledger, BOOK_SPANS, step_of(ledger, sample->context).frame);
    row->cells[CELL_COUNT] += values[SPAN_COUNT];
    row->cells[CELL_NS] += values[SPAN_NS];
  }
}

// A log bucket that straddles an edge goes above it, so no span seems shorter than it was.
void run_ledger_add_histogram(struct run_ledger *ledger, const struct histogram *histogram) {
  if (histogram->event != EVENT_SPAN) return;
  uint64_t *cells = row_of(ledger, BOOK_SPANS, histogram->frame)->cells;
  for (size_t i = 0, edge = 0; i < histogram->bucket_count; i++) {
    while (edge < LEDGER_EDGES &&
           log_bucket_of(ledger_edges_ns[edge] + 1) <= histogram->buckets[i].bucket) {
      edge++;
    }
    if (edge < LEDGER_EDGES) cells[CELL_FIRST_EDGE + edge] += histogram->buckets[i].count;
  }
}

void run_ledger_settle(struct run_ledger *ledger) {
  walk_to(ledger, CONTEXT_ROOT);
  memset(ledger->recent, 0, sizeof ledger->recent);
}
