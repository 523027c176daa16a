#include "agent/recording/span_queue.h"

enum {
  MAX_ROW_BYTES = 10 * MAX_VARINT_BYTES + SPAN_TRACE_BYTES,
  RECORD_ROWS = MAX_RECORD_BODY_BYTES / MAX_ROW_BYTES,
};

static struct text trace_of(const struct span *span) {
  const char *trace = (const char *)span + offsetof(struct span, trace);
  return (struct text){trace, strnlen(trace, SPAN_TRACE_BYTES)};
}

static size_t row_size(const struct span *span) {
  size_t size = offsetof(struct span, trace) + trace_of(span).size + 1;
  return (size + _Alignof(struct span) - 1) & ~(_Alignof(struct span) - 1);
}

static const struct span *row_after(const struct span *row) {
  return (const struct span *)((const char *)row + row_size(row));
}

void span_queue_add(struct span_queue *queue, const struct span *span) {
  ++*(buffer_append(&queue->rows, span, row_size(span)) ? &queue->kept : &queue->dropped);
}

#define PUT_COLUMN(put)                                                          \
  do {                                                                           \
    column_begin(writer);                                                        \
    previous = 0;                                                                \
    for (const struct span *row = first; row < end; row = row_after(row)) (put); \
    column_end(writer);                                                          \
  } while (0)

static void encode_rows(const struct span *first, const struct span *end, size_t count,
                        struct block_writer *writer) {
  uint64_t previous;
  record_begin(writer, RECORD_SPANS, count * MAX_ROW_BYTES);
  put_varint(writer, count);
  PUT_COLUMN(put_delta(writer, &previous, row->id));
  PUT_COLUMN(put_optional(writer, &previous, row->parent));
  PUT_COLUMN(put_delta(writer, &previous, row->end_ns / NS_PER_US));
  PUT_COLUMN(put_varint(writer, row->duration_ns));
  PUT_COLUMN(put_varint(writer, row->paused_ns));
  PUT_COLUMN(put_delta(writer, &previous, row->thread));
  PUT_COLUMN(put_delta(writer, &previous, row->name));
  PUT_COLUMN(put_varint(writer, row->labels));
  PUT_COLUMN(put_varint(writer, row->is_open));
  PUT_COLUMN(put_varint(writer, row->id_in_trace));
  PUT_COLUMN(put_text(writer, trace_of(row)));
  record_end(writer);
}

void span_queue_encode(const struct span_queue *queue, struct block_writer *writer) {
  const struct span *next = queue->rows.data;
  for (size_t left = queue->kept; left > 0 && !writer->error;) {
    const struct span *first = next;
    size_t count = 0;
    for (; count < RECORD_ROWS && count < left; count++) next = row_after(next);
    encode_rows(first, next, count, writer);
    left -= count;
  }
}
