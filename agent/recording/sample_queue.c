#include "agent/recording/sample_queue.h"

#include <sys/param.h>

enum {
  RECORD_ROWS = 1024,
  MAX_BYTES_BESIDE_VALUES = 30,
  RECENT_BITS = 9,
  MAX_IDLE_BYTES = 256 << 10,
};

void sample_queue_init(struct sample_queue *queue, size_t memory_bytes) {
  *queue = (struct sample_queue){.allowance.limit = memory_bytes};
  for (int i = 0; i < EVENT_KIND_COUNT; i++) queue->samples[i].allowance = &queue->allowance;
  queue->histograms.rows.allowance = queue->spans.rows.allowance = &queue->allowance;
}

void sample_queue_release(struct sample_queue *queue) {
  for (int i = 0; i < EVENT_KIND_COUNT; i++) buffer_release(&queue->samples[i]);
  buffer_release(&queue->histograms.rows);
  buffer_release(&queue->spans.rows);
}

void sample_queue_clear(struct sample_queue *queue) {
  if (queue->allowance.used > MIN(queue->allowance.limit / 2, MAX_IDLE_BYTES)) {
    sample_queue_release(queue);
  }
  for (int i = 0; i < EVENT_KIND_COUNT; i++) queue->samples[i].size = 0;
  memset(queue->overflow, 0, sizeof queue->overflow);
  memset(queue->tallies, 0, sizeof queue->tallies);
  histogram_queue_clear(&queue->histograms);
  span_queue_clear(&queue->spans);
}

// A buffer grows by more than half, and its next step must still fit.
bool sample_queue_is_crowded(const struct sample_queue *queue) {
  return queue->allowance.used > queue->allowance.limit / 2;
}

static size_t row_words(enum event_kind event) {
  return ROW_VALUES + (size_t)event_value_count(event);
}

static uint64_t row_ids(uint32_t thread, uint32_t context) {
  return (uint64_t)thread << 32 | context;
}

static void add_overflow(struct sample_queue *queue, const struct sample *sample) {
  uint64_t *row = queue->overflow[sample->event];
  if (!row[ROW_IDS]) {
    row[ROW_TIME] = sample->time_ns / NS_PER_MS;
    row[ROW_IDS] = row_ids(ID_OVERFLOW, ID_OVERFLOW);
    queue->tallies[sample->event].records++;
  }
  for (int v = 0; v < event_amount_count(sample->event); v++) {
    row[ROW_VALUES + v] += sample->values[v];
  }
}

static void fill_row(uint64_t *row, const struct sample *sample) {
  row[ROW_TIME] = sample->time_ns / NS_PER_MS;
  row[ROW_IDS] = row_ids(sample->thread, sample->context);
  row[ROW_SPAN] = sample->span;
  memcpy(row + ROW_VALUES, sample->values, (size_t)event_value_count(sample->event) * sizeof *row);
}

void sample_queue_add(struct sample_queue *queue, const struct sample *sample) {
  struct tally *tally = &queue->tallies[sample->event];
  for (int v = 0; v < event_amount_count(sample->event); v++) tally->values[v] += sample->values[v];
  uint64_t *row =
      buffer_extend(&queue->samples[sample->event], row_words(sample->event) * sizeof *row);
  if (!row) {
    add_overflow(queue, sample);
    return;
  }
  fill_row(row, sample);
  tally->records++;
}

struct rows {
  enum event_kind event;
  const uint64_t *first;
  size_t count;
};

static const uint64_t *row_at(struct rows rows, size_t index) {
  return rows.first + index * row_words(rows.event);
}

static size_t max_row_bytes(enum event_kind event) {
  return MAX_BYTES_BESIDE_VALUES + (size_t)event_value_count(event) * MAX_VARINT_BYTES;
}

// Values repeat, as sizes and intervals do, so a row mostly names an earlier row's.
static void put_values(struct rows rows, struct block_writer *writer) {
  size_t value_count = event_value_count(rows.event);
  const uint64_t *distinct[RECORD_ROWS];
  size_t distinct_count = 0;
  uint16_t recent[1 << RECENT_BITS] = {0};  // by hash: an index in `distinct`, plus 1
  column_begin(writer);
  for (size_t i = 0; i < rows.count; i++) {
    const uint64_t *values = row_at(rows, i) + ROW_VALUES;
    uint64_t hash = 0;
    for (size_t v = 0; v < value_count; v++) hash = (hash + values[v]) * 0x9e3779b97f4a7c15U;
    uint16_t *seen = &recent[hash >> (64 - RECENT_BITS)];
    if (*seen && memcmp(distinct[*seen - 1], values, value_count * sizeof *values) == 0) {
      put_varint(writer, *seen);
    } else {
      put_varint(writer, 0);
      distinct[distinct_count++] = values;
      *seen = (uint16_t)distinct_count;
    }
  }
  column_end(writer);
  for (size_t v = 0; v < value_count; v++) {
    column_begin(writer);
    uint64_t previous = 0;
    for (size_t i = 0; i < distinct_count; i++) put_delta(writer, &previous, distinct[i][v]);
    column_end(writer);
  }
}

static void put_spans(struct rows rows, struct block_writer *writer) {
  size_t count = rows.count;
  while (count > 0 && !row_at(rows, count - 1)[ROW_SPAN]) count--;
  if (count == 0) return;
  column_begin(writer);
  uint64_t previous = 0;
  for (size_t i = 0; i < count; i++) put_optional(writer, &previous, row_at(rows, i)[ROW_SPAN]);
  column_end(writer);
}

static void encode_rows(struct rows rows, struct block_writer *writer) {
  record_begin(writer, RECORD_SAMPLES, rows.count * max_row_bytes(rows.event));
  put_varint(writer, rows.event);
  put_varint(writer, rows.count);
  put_varint(writer, event_value_count(rows.event));

  column_begin(writer);
  uint64_t time_ms = 0;
  for (size_t i = 0; i < rows.count; i++) {
    put_delta(writer, &time_ms, row_at(rows, i)[ROW_TIME]);
    segment_file_cover(writer->file, time_ms);
  }
  column_end(writer);

  column_begin(writer);
  uint64_t thread = 0;
  for (size_t i = 0; i < rows.count; i++)
    put_delta(writer, &thread, row_at(rows, i)[ROW_IDS] >> 32);
  column_end(writer);

  column_begin(writer);
  uint32_t highest = 0;
  for (size_t i = 0; i < rows.count; i++)
    put_id(writer, &highest, (uint32_t)row_at(rows, i)[ROW_IDS]);
  column_end(writer);

  put_values(rows, writer);
  put_spans(rows, writer);
  record_end(writer);
}

void samples_encode(const struct sample *samples, size_t count, struct block_writer *writer) {
  uint64_t rows[SAMPLE_BATCH * SAMPLE_ROW_WORDS];
  for (size_t i = 0; i < count; i++) fill_row(rows + i * row_words(samples->event), &samples[i]);
  encode_rows((struct rows){samples->event, rows, count}, writer);
}

void sample_queue_encode(const struct sample_queue *queue, struct block_writer *writer) {
  for (int event = 0; event < EVENT_KIND_COUNT; event++) {
    const struct buffer *samples = &queue->samples[event];
    struct rows all = {event, samples->data, samples->size / sizeof(uint64_t) / row_words(event)};
    size_t most = MIN(RECORD_ROWS, MAX_RECORD_BODY_BYTES / max_row_bytes(event));
    for (size_t i = 0; i < all.count && !writer->error; i += most) {
      encode_rows((struct rows){event, row_at(all, i), MIN(all.count - i, most)}, writer);
    }
    const uint64_t *overflow = queue->overflow[event];
    if (overflow[ROW_IDS]) encode_rows((struct rows){event, overflow, 1}, writer);
  }
  histogram_queue_encode(&queue->histograms, writer);
  span_queue_encode(&queue->spans, writer);
}

static void put_tally(struct block_writer *writer, const struct tally *tally, int value_count) {
  put_varint(writer, tally->records);
  for (int i = 0; i < value_count; i++) put_varint(writer, tally->values[i]);
}

void totals_encode(enum event_kind event, const struct tally *total, const struct tally *unwritten,
                   struct block_writer *writer) {
  if (!total->records) return;
  record_begin(writer, RECORD_TOTALS, (size_t)2 * (1 + SAMPLE_VALUES) * MAX_VARINT_BYTES);
  put_varint(writer, event);
  put_varint(writer, event_amount_count(event));
  put_tally(writer, total, event_amount_count(event));
  put_tally(writer, unwritten, event_amount_count(event));
  record_end(writer);
}
