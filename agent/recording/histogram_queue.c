#include "agent/recording/histogram_queue.h"

#include "lockfree/log_buckets.h"

enum { MAX_STEP_BYTES = 2, STEPS = 0, COUNTS = 1 };

// Its part of the two columns follows it. No less in size than its numbers are when written.
struct row {
  uint64_t time_ms;
  uint32_t thread;
  uint32_t frame;
  uint16_t event;
  uint16_t bucket_count;
  uint16_t column_bytes[2];
};

static size_t row_size(const struct row *row) {
  size_t size = sizeof *row + row->column_bytes[STEPS] + row->column_bytes[COUNTS];
  return (size + _Alignof(struct row) - 1) & ~(_Alignof(struct row) - 1);
}

static const struct row *row_after(const struct row *row) {
  return (const struct row *)((const char *)row + row_size(row));
}

static void store_buckets(struct row *row, const struct histogram *histogram) {
  uint8_t *steps = (uint8_t *)(row + 1);
  uint8_t *next = steps;
  for (size_t i = 0, lowest = 0; i < histogram->bucket_count; i++) {
    next = store_varint(next, histogram->buckets[i].bucket - lowest);
    lowest = histogram->buckets[i].bucket + (size_t)1;
  }
  uint8_t *counts = next;
  for (size_t i = 0; i < histogram->bucket_count; i++) {
    next = store_varint(next, histogram->buckets[i].count);
  }
  row->column_bytes[STEPS] = (uint16_t)(counts - steps);
  row->column_bytes[COUNTS] = (uint16_t)(next - counts);
}

void histogram_queue_add(struct histogram_queue *queue, const struct histogram *histogram) {
  uint64_t sum = 0;
  bool is_valid = true;
  for (size_t i = 0, lowest = 0; i < histogram->bucket_count; i++) {
    struct bucket_count entry = histogram->buckets[i];
    is_valid &= entry.bucket >= lowest && entry.bucket < LOG_BUCKETS;
    lowest = entry.bucket + (size_t)1;
    sum += entry.count;
  }
  if (sum == 0) return;
  size_t room =
      2 * sizeof(struct row) + histogram->bucket_count * (MAX_STEP_BYTES + MAX_VARINT_BYTES);
  struct row *row = is_valid ? buffer_extend(&queue->rows, room) : NULL;
  if (!row) {
    queue->dropped += sum;
    return;
  }
  *row = (struct row){.time_ms = histogram->time_ns / NS_PER_MS,
                      .thread = histogram->thread,
                      .frame = histogram->frame,
                      .event = (uint16_t)histogram->event,
                      .bucket_count = (uint16_t)histogram->bucket_count};
  store_buckets(row, histogram);
  queue->rows.size -= room - row_size(row);
  queue->kept += sum;
}

struct rows {
  const struct row *first;
  const struct row *end;
  size_t count;
};

#define EACH_ROW(rows) \
  for (const struct row *row = (rows).first; row < (rows).end; row = row_after(row))

static void put_stored_column(struct rows rows, int column, struct block_writer *writer) {
  column_begin(writer);
  EACH_ROW(rows) {
    const char *bytes = (const char *)(row + 1) + (column == COUNTS ? row->column_bytes[STEPS] : 0);
    put_bytes(writer, (struct text){bytes, row->column_bytes[column]});
  }
  column_end(writer);
}

static void encode_rows(struct rows rows, struct block_writer *writer) {
  record_begin(writer, RECORD_HISTOGRAMS, (const char *)rows.end - (const char *)rows.first);
  put_varint(writer, rows.first->event);
  put_varint(writer, rows.count);
  uint64_t time_ms = 0, thread = 0, frame = 0;

  column_begin(writer);
  EACH_ROW(rows) {
    put_delta(writer, &time_ms, row->time_ms);
    segment_file_cover(writer->file, time_ms);
  }
  column_end(writer);

  column_begin(writer);
  EACH_ROW(rows) put_delta(writer, &thread, row->thread);
  column_end(writer);

  column_begin(writer);
  EACH_ROW(rows) put_delta(writer, &frame, row->frame);
  column_end(writer);

  column_begin(writer);
  EACH_ROW(rows) put_varint(writer, row->bucket_count);
  column_end(writer);

  put_stored_column(rows, STEPS, writer);
  put_stored_column(rows, COUNTS, writer);
  record_end(writer);
}

// As many from `first` on as one record holds.
static struct rows next_rows(const struct row *first, const struct row *end) {
  struct rows rows = {first, first, 0};
  for (; rows.end < end && rows.end->event == first->event; rows.count++) {
    const struct row *after = row_after(rows.end);
    if ((const char *)after - (const char *)first > MAX_RECORD_BODY_BYTES) break;
    rows.end = after;
  }
  return rows;
}

void histogram_queue_encode(const struct histogram_queue *queue, struct block_writer *writer) {
  if (!queue->rows.size) return;
  const struct row *end = (const struct row *)((const char *)queue->rows.data + queue->rows.size);
  for (const struct row *first = queue->rows.data; first < end && !writer->error;) {
    struct rows rows = next_rows(first, end);
    encode_rows(rows, writer);
    first = rows.end;
  }
}
