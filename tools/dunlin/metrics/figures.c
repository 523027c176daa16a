#include "tools/dunlin/metrics/figures.h"

#include <sys/param.h>

#include "tools/dunlin/metrics/exposition.h"

struct figure_row {
  struct family family;
  // One of an event's totals. It is there from the first sample, or once the property is.
  struct {
    enum event_kind event;
    int value;
    const char *property;
  } total;
  // Or else a counter. With a label, all that start so, and the label has the rest of each name.
  const char *counter;
  const char *label;
};

static const struct figure_row ROWS[] = {
    {{"dunlin_process_cpu_seconds_total", "CPU time of the whole process.", .is_in_seconds = true},
     .counter = "process.cpu_ns"},
    {{"dunlin_sampled_cpu_seconds_total", "CPU time in the profile.", .is_in_seconds = true},
     .total = {EVENT_CPU, 1, "cpu.interval_ns"}},
    {{"dunlin_allocated_bytes_total", .help = "Bytes allocated on the Java heap."},
     .total = {EVENT_ALLOC, ALLOC_BYTES, "alloc.interval_bytes"}},
    {{"dunlin_allocated_objects_total", .help = "Objects allocated on the Java heap."},
     .total = {EVENT_ALLOC, ALLOC_OBJECTS, "alloc.interval_bytes"}},
    {{"dunlin_native_allocated_bytes_total", .help = "Bytes allocated by malloc and mmap."},
     .total = {EVENT_NATIVE, 0, "nativemem.interval_bytes"}},
    {{"dunlin_lock_wait_seconds_total", "Time spent waiting for locks.", .is_in_seconds = true},
     .total = {EVENT_LOCK, LOCK_NS, "lock.enabled"}},
    {{"dunlin_lock_waits_total", .help = "Waits for locks."},
     .total = {EVENT_LOCK, LOCK_WAITS, "lock.enabled"}},
    {{"dunlin_safepoint_seconds_total", "Time at safepoints.", .is_in_seconds = true},
     .total = {EVENT_STALL, STALL_SAFEPOINT_NS, "stalls.enabled"}},
    {{"dunlin_safepoints_total", .help = "Safepoints."},
     .total = {EVENT_STALL, STALL_SAFEPOINTS, "stalls.enabled"}},
    {{"dunlin_run_queue_seconds_total", "Time that threads waited for a core.",
      .is_in_seconds = true},
     .total = {EVENT_STALL, STALL_RUN_QUEUE_NS, "stalls.enabled"}},
    {{"dunlin_throttled_seconds_total", "Time held back by the CPU quota.", .is_in_seconds = true},
     .total = {EVENT_STALL, STALL_THROTTLED_NS, "stalls.enabled"}},
    {{"dunlin_agent_cost_seconds_total", "Time that the agent took.", .is_in_seconds = true},
     .counter = "cost.",
     .label = "source"},
    {{"dunlin_agent_lost_total", .help = "What the agent could not record in full."},
     .counter = "lost.",
     .label = "loss"},
    {{"dunlin_agent_memory_bytes", "Memory that the agent holds.", .type = METRIC_GAUGE},
     .counter = "memory.bytes"},
    {{"dunlin_agent_interval_stretch", "How many times the budget has lengthened the intervals.",
      .type = METRIC_GAUGE},
     .counter = "budget.stretch"},
};

enum { ROW_COUNT = sizeof ROWS / sizeof *ROWS };

static void set(struct figures *figures, struct figure next) {
  struct figure *figure = figures->items, *end = figure + figures->count;
  while (figure < end && (figure->row != next.row || strcmp(figure->label, next.label) != 0)) {
    figure++;
  }
  if (figure == figures->items + MOST_FIGURES) return;
  if (figure == end) figures->count++;
  if (ROWS[next.row].family.type == METRIC_COUNTER) next.value = MAX(next.value, figure->value);
  *figure = next;
}

// `cost.handler_ns` gives `source="handler"`. The agent's names need no escapes.
static bool spell_label(struct figure *figure, struct text counter) {
  const struct figure_row *row = &ROWS[figure->row];
  const char *name = counter.bytes + strlen(row->counter);
  size_t size = counter.size - strlen(row->counter);
  if (strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.") != size) return false;
  if (row->family.is_in_seconds) {
    if (size < strlen("_ns") || strcmp(name + size - strlen("_ns"), "_ns") != 0) return false;
    size -= strlen("_ns");
  }
  return snprintf(figure->label, sizeof figure->label, "%s=\"%.*s\"", row->label, (int)size, name) <
         FIGURE_LABEL_SIZE;
}

static void take_counters(struct figures *figures, uint32_t index, const struct segment *segment) {
  const struct figure_row *row = &ROWS[index];
  for (size_t i = 0; i < segment->counter_count; i++) {
    const struct counter *counter = &segment->counters[i];
    if (!text_starts_with(counter->name, row->counter)) continue;
    struct figure figure = {index, .value = counter->value};
    if (row->label != NULL ? spell_label(&figure, counter->name)
                           : counter->name.size == strlen(row->counter)) {
      set(figures, figure);
    }
  }
}

void figures_take(struct figures *figures, const struct segment *segment) {
  for (uint32_t i = 0; i < ROW_COUNT; i++) {
    const struct event_totals *totals = &segment->totals[ROWS[i].total.event];
    if (ROWS[i].counter != NULL) {
      take_counters(figures, i, segment);
    } else if (totals->records > 0 || segment_property(segment, ROWS[i].total.property) != NULL) {
      set(figures, (struct figure){i, .value = totals->values[ROWS[i].total.value]});
    }
  }
}

void figures_write(FILE *out, const struct labelled_figures *jvms, size_t count) {
  for (uint32_t row = 0; row < ROW_COUNT; row++) {
    struct family family = ROWS[row].family;
    for (size_t j = 0; j < count; j++) {
      for (size_t i = 0; i < jvms[j].figures->count; i++) {
        const struct figure *figure = &jvms[j].figures->items[i];
        if (figure->row != row) continue;
        struct series series = {jvms[j].jvm_labels, *figure->label ? figure->label : NULL};
        exposition_write(out, &family, series, figure->value);
      }
    }
  }
}
