#include "agent/recording/sample_queue.h"

#include <sys/param.h>

enum {
  RECORD_ROWS = 1024,
  MAX_ROW_BYTES = 20 + SAMPLE_VALUES * MAX_VARINT_BYTES,
  RECENT_BITS = 9,
  MAX_IDLE_BYTES = 256 << 10,
};

void sample_queue_init(struct sample_queue *queue, size_t memory_bytes) {
  *queue = (struct sample_queue){.allowance.limit = memory_bytes};
  for (int i = 0; i < EVENT_KIND_COUNT; i++) queue->samples[i].allowance = &queue->allowance;
}

void sample_queue_release(struct sample_queue *queue) {
  for (int i = 0; i < EVENT_KIND_COUNT; i++) buffer_release(&queue->samples[i]);
}

void sample_queue_clear(struct sample_queue *queue) {
  if (queue->allowance.used > MIN(queue->allowance.limit / 2, MAX_IDLE_BYTES)) {
    sample_queue_release(queue);
  }
  for (int i = 0; i < EVENT_KIND_COUNT; i++) queue->samples[i].size = 0;
  memset(queue->overflow, 0, sizeof queue->overflow);
  memset(queue->tallies, 0, sizeof queue->tallies);
}

// A buffer grows by more than half, and its next step must still fit.
bool sample_queue_is_crowded(const struct sample_queue *queue) {
  return queue->allowance.used > queue->allowance.limit / 2;
}

void sample_queue_add(struct sample_queue *queue, const struct sample *sample) {
  struct tally *tally = &queue->tallies[sample->event];
  for (int i = 0; i < SAMPLE_VALUES; i++) tally->values[i] += sample->values[i];
  if (buffer_append(&queue->samples[sample->event], sample, sizeof *sample)) {
    tally->records++;
    return;
  }
  struct sample *overflow = &queue->overflow[sample->event];
  if (overflow->context != ID_OVERFLOW) {
    *overflow = (struct sample){sample->time_ns, ID_OVERFLOW, ID_OVERFLOW, sample->event, {0}};
    tally->records++;
  }
  for (int i = 0; i < SAMPLE_VALUES; i++) overflow->values[i] += sample->values[i];
}

// Values repeat, as sizes and intervals do, so a row mostly names an earlier row's.
static void put_values(const struct sample *samples, size_t count, struct block_writer *writer) {
  const uint64_t *distinct[RECORD_ROWS];
  size_t distinct_count = 0;
  uint16_t recent[1 << RECENT_BITS] = {0};  // by hash: an index in `distinct`, plus 1
  column_begin(writer);
  for (size_t i = 0; i < count; i++) {
    const uint64_t *values = samples[i].values;
    uint64_t hash = 0;
    for (int v = 0; v < SAMPLE_VALUES; v++) hash = (hash + values[v]) * 0x9e3779b97f4a7c15U;
    uint16_t *seen = &recent[hash >> (64 - RECENT_BITS)];
    if (*seen && memcmp(distinct[*seen - 1], values, sizeof samples->values) == 0) {
      put_varint(writer, *seen);
    } else {
      put_varint(writer, 0);
      distinct[distinct_count++] = values;
      *seen = (uint16_t)distinct_count;
    }
  }
  column_end(writer);
  for (int v = 0; v < SAMPLE_VALUES; v++) {
    column_begin(writer);
    uint64_t previous = 0;
    for (size_t i = 0; i < distinct_count; i++) put_delta(writer, &previous, distinct[i][v]);
    column_end(writer);
  }
}

static void encode_rows(const struct sample *samples, size_t count, struct block_writer *writer) {
  record_begin(writer, RECORD_SAMPLES, count * MAX_ROW_BYTES);
  put_varint(writer, samples->event);
  put_varint(writer, count);
  put_varint(writer, SAMPLE_VALUES);

  column_begin(writer);
  uint64_t time_ms = 0;
  for (size_t i = 0; i < count; i++) {
    put_delta(writer, &time_ms, samples[i].time_ns / NS_PER_MS);
    segment_file_cover(writer->file, time_ms);
  }
  column_end(writer);

  column_begin(writer);
  uint64_t thread = 0;
  for (size_t i = 0; i < count; i++) put_delta(writer, &thread, samples[i].thread);
  column_end(writer);

  column_begin(writer);
  uint32_t highest = 0;
  for (size_t i = 0; i < count; i++) put_id(writer, &highest, samples[i].context);
  column_end(writer);

  put_values(samples, count, writer);
  record_end(writer);
}

void sample_queue_encode(const struct sample_queue *queue, struct block_writer *writer) {
  for (int event = 0; event < EVENT_KIND_COUNT; event++) {
    const struct sample *samples = queue->samples[event].data;
    size_t count = queue->samples[event].size / sizeof *samples;
    for (size_t i = 0; i < count && !writer->error; i += RECORD_ROWS) {
      encode_rows(samples + i, MIN(count - i, RECORD_ROWS), writer);
    }
    const struct sample *overflow = &queue->overflow[event];
    if (overflow->context == ID_OVERFLOW) encode_rows(overflow, 1, writer);
  }
}

static void put_tally(struct block_writer *writer, const struct tally *tally) {
  put_varint(writer, tally->records);
  for (int i = 0; i < SAMPLE_VALUES; i++) put_varint(writer, tally->values[i]);
}

void totals_encode(enum event_kind event, const struct tally *total, const struct tally *unwritten,
                   struct block_writer *writer) {
  if (!total->records) return;
  record_begin(writer, RECORD_TOTALS, (size_t)2 * (1 + SAMPLE_VALUES) * MAX_VARINT_BYTES);
  put_varint(writer, event);
  put_varint(writer, SAMPLE_VALUES);
  put_tally(writer, total);
  put_tally(writer, unwritten);
  record_end(writer);
}
