#include "tools/dunlin/query/runs.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/options/units.h"
#include "agent/options/words.h"

const char *const cost_counters[] = {
    "cost.handler_ns",  "cost.callback_ns", "cost.thread_ns", "cost.probe_ns", "cost.hook_ns",
    "cost.counters_ns", "cost.wall_ns",     "cost.lock_ns",   "cost.span_ns",  NULL};

struct phrase run_id_spell(uint64_t id) {
  struct phrase digits;
  snprintf(digits.text, sizeof digits.text, "%016" PRIx64, id);
  return digits;
}

struct text run_property(const struct segment *segment, const char *key) {
  const struct property *property = segment_property(segment, key);
  return property != NULL ? property->value : text_of("");
}

static uint64_t number_in(const struct property *property) {
  uint64_t number;
  return property != NULL && quantity_parse(QUANTITY_COUNT, property->value, &number) == QUANTITY_OK
             ? number
             : 0;
}

uint64_t run_number(const struct segment *segment, const char *key) {
  return number_in(segment_property(segment, key));
}

uint64_t revision_number(const struct revision *revision, const char *key) {
  return number_in(revision_property(revision, key));
}

uint64_t run_counter(const struct segment *segment, const char *name) {
  const struct counter *counter = segment_counter(segment, name);
  return counter != NULL ? counter->value : 0;
}

void run_add_name(struct builder *name, const struct segment *segment) {
  struct text service = run_property(segment, "service");
  builder_add(name, service.size > 0 ? service : text_of("JVM"));
  builder_format(name, " (pid %" PRIu64 ", run %.*s)", run_number(segment, "pid"), SHORT_RUN_ID,
                 run_id(segment).text);
}

bool run_has_losses(const struct segment *segment) {
  for (size_t i = 0; i < segment->counter_count; i++) {
    struct text name = segment->counters[i].name;
    if (segment->counters[i].value > 0 && word_take(&name, "lost.")) return true;
  }
  return false;
}
