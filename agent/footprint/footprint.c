#include "agent/footprint/footprint.h"

#include <stdlib.h>

#include "agent/aggregate/aggregator.h"
#include "agent/aggregate/frames.h"
#include "agent/footprint/pace.h"
#include "agent/footprint/reading.h"

static struct state {
  struct pace pace;
  bool must_read;
  uint64_t readings, cut_short;
  uint64_t bytes[FOOTPRINT_PARTS];
  uint32_t levels[FOOTPRINT_PARTS];
} state;

static void start(const struct source_setting *setting, const struct options *options) {
  (void)setting, (void)options;
  state = (struct state){.must_read = true};
}

static void configure(const struct options *options, uint32_t stretch) {
  (void)stretch;
  bool is_close = options->live || options->native_interval_bytes;
  state.must_read |= is_close != state.pace.is_close;
  state.pace.is_close = is_close;
}

static void prepare(void) {
  const char *allocator = reading_prepare();
  if (allocator) aggregator_set_property("footprint.allocator", allocator);
  aggregator_set_number("footprint.enabled", 1);
}

static void take_own_memory(const char *key, const char *value) {
  if (strcmp(key, "memory.bytes") == 0) state.bytes[FOOTPRINT_DUNLIN] = strtoull(value, NULL, 10);
}

static void record(enum footprint_part part) {
  uint64_t values[LEVEL_VALUES] = {state.bytes[part]};
  uint32_t *level = &state.levels[part];
  if (part == FOOTPRINT_PROCESS) {
    values[FOOTPRINT_READING] = state.readings;
    values[FOOTPRINT_OLD_COLLECTIONS] = reading_old_collections();
  }
  if (!state.bytes[part]) {
    aggregator_close_level(*level);
    *level = 0;
    return;
  }
  if (!*level) {
    uint32_t label = frames_label(text_of(footprint_label(part)));
    *level = aggregator_open_level(EVENT_FOOTPRINT, aggregator_thread_group("[process]"),
                                   aggregator_callee(CONTEXT_ROOT, label));
  }
  aggregator_set_level(*level, values);
}

static void take_reading(int64_t now, uint64_t total) {
  if (!state.readings++) prepare();
  int64_t before = clock_read(CLOCK_THREAD_CPUTIME_ID);
  if (!reading_take(state.bytes)) aggregator_set_counter("footprint.cut_short", ++state.cut_short);
  aggregator_each_fact(take_own_memory);
  for (int part = 0; part < FOOTPRINT_PARTS; part++) record(part);
  int64_t cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - before;
  pace_note_reading(&state.pace, now, total, cost);
  uint64_t process_bytes = state.bytes[FOOTPRINT_PROCESS];
  if (state.readings == 1) aggregator_set_counter("footprint.first_bytes", process_bytes);
  aggregator_set_counter("footprint.bytes", process_bytes);
  aggregator_set_counter("footprint.readings", state.readings);
  aggregator_set_counter("footprint.cpu_ns", (uint64_t)state.pace.spent);
}

static void publish(int64_t now) {
  if (!pace_wants_glance(&state.pace, now) && !state.must_read) return;
  uint64_t total = reading_glance();
  if (!total) return;
  if (state.must_read || pace_wants_reading(&state.pace, now, total)) take_reading(now, total);
  state.must_read = false;
}

static void stop(void) {
  state.must_read = true;
}

const struct source footprint_source = {
    .event = EVENT_FOOTPRINT,
    .start = start,
    .configure = configure,
    .publish = publish,
    .stop = stop,
};
