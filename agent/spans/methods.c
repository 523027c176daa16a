#include "agent/spans/methods.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/spans/names.h"
#include "agent/spans/spans.h"

enum { MEMORY_PER_METHOD = 512 };

struct span_epochs span_epochs;

bool span_methods_reserve(void) {
  static uint32_t epoch;
  if (span_methods) return true;
  if (!spans_open_for_methods()) return false;
  size_t memory = MIN((size_t)SPAN_METHODS * MEMORY_PER_METHOD, span_store.quota.limit / 4);
  span_methods = methods_create(0, memory, &span_store.quota);
  epoch = epoch % (SPAN_EPOCHS - 1) + 1;
  if (span_methods) POKE(span_epochs.of_run, epoch);
  return span_methods != NULL;
}

void span_methods_set(const char *patterns) {
  if (!span_methods) return;
  POKE(span_epochs.counting, *patterns ? PEEK(span_epochs.of_run) : 0);
  aggregator_set_number("span.enabled", *patterns || spans_api_is_used);
  aggregator_set_property("span.patterns", patterns);
}

void span_methods_release(void) {
  POKE(span_epochs.counting, 0);
  POKE(span_epochs.of_run, 0);
  methods_destroy(span_methods);
  span_methods = NULL;
}

uint32_t span_methods_id(const struct method_names *names, uint32_t first_line, uint32_t timed_id,
                         bool *has_room) {
  uint32_t epoch = PEEK(span_epochs.of_run) << SPAN_NAME_BITS;
  uint32_t index = methods_add_up_to(span_methods, names, SPAN_METHODS);
  *has_room = index != 0;
  if (!index) return timed_id ? timed_id : epoch | SPAN_OVERFLOW;
  uint32_t name = FIRST_METHOD_NAME + index - 1;
  POKE(methods_at(span_methods, index)->first_line, first_line);
  if (!timed_id) return epoch | name;
  POKE(span_store.names[name].timed_id, timed_id);
  return SPAN_ID_TIMED | epoch | name;
}
