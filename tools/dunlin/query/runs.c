#include "tools/dunlin/query/runs.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/options/units.h"
#include "agent/options/words.h"

struct phrase run_id(const struct segment *segment) {
  struct phrase id;
  snprintf(id.text, sizeof id.text, "%016" PRIx64, segment->identity.run_id);
  return id;
}

struct text run_property(const struct segment *segment, const char *key) {
  const struct property *property = segment_property(segment, key);
  return property != NULL ? property->value : text_of("");
}

uint64_t run_number(const struct segment *segment, const char *key) {
  uint64_t number;
  struct text typed = run_property(segment, key);
  return quantity_parse(QUANTITY_COUNT, typed, &number) == QUANTITY_OK ? number : 0;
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
