#include "tools/dunlin/metrics/recount.h"

#include <stdlib.h>

#include "agent/recording/run_ledger.h"
#include "tools/dunlin/support/memory.h"

bool segment_lacks_ledger(const struct segment *segment) {
  for (enum event_kind event = 0; event < EVENT_KIND_COUNT && !segment->has_ledger; event++) {
    if (event_is_in_ledger(event) && segment->totals[event].records > 0) return true;
  }
  return false;
}

struct run_ledger *recount_create(void) {
  struct run_ledger *ledger = allocate(1, sizeof *ledger);
  if (!ledger_table_init(&ledger->table, MOST_LEDGER_MEMORY)) out_of_memory();
  return ledger;
}

void recount_free(struct run_ledger *ledger) {
  if (ledger != NULL) ledger_table_release(&ledger->table);
  free(ledger);
}

static struct context_step context_in(const void *segment, uint32_t id) {
  const struct context *context = &((const struct segment *)segment)->contexts[id];
  return (struct context_step){context->parent, context->frame};
}

static struct function function_in(const void *owner, uint32_t frame) {
  const struct segment *segment = owner;
  return segment->functions[segment->frames[frame].function];
}

void recount_add(struct run_ledger *ledger, struct segment *segment, struct named *named) {
  ledger->ids = (struct ledger_ids){segment, context_in, function_in};
  for (struct sample next; segment_next_sample(segment, &next);) {
    run_ledger_add_sample(ledger, &next);
  }
  for (struct histogram next; segment_next_histogram(segment, &next);) {
    run_ledger_add_histogram(ledger, &next);
  }
  run_ledger_settle(ledger);
  for (struct ledger_row *row = NULL; (row = ledger_table_next(&ledger->table, row)) != NULL;) {
    struct ledger_entry entry = ledger_row_entry(row);
    named_take(named, &entry);
  }
}
