#include "agent/recording/decoder.h"

enum { STATE_OPEN = 1 };

static bool open_columns(struct span_columns *columns, struct cursor body) {
  *columns = (struct span_columns){.rows_left = take_at_most(&body, MAX_RECORD_ROWS)};
  columns->ids = take_part(&body);
  columns->parents = take_part(&body);
  columns->ends = take_part(&body);
  columns->durations = take_part(&body);
  columns->pauses = take_part(&body);
  columns->threads = take_part(&body);
  columns->names = take_part(&body);
  columns->labels = take_part(&body);
  columns->states = take_part(&body);
  columns->ids_in_trace = take_part(&body);
  columns->traces = take_part(&body);
  return !body.failed;
}

static bool has_failed(const struct span_columns *columns) {
  return columns->ids.failed || columns->parents.failed || columns->ends.failed ||
         columns->durations.failed || columns->pauses.failed || columns->threads.failed ||
         columns->names.failed || columns->labels.failed || columns->states.failed ||
         columns->ids_in_trace.failed || columns->traces.failed;
}

static void take_trace(struct cursor *traces, char trace[SPAN_TRACE_BYTES + 1]) {
  struct text text = cursor_text(take_bytes(traces, take_at_most(traces, SPAN_TRACE_BYTES)));
  for (size_t i = 0; i < text.size; i++) {
    trace[i] = (char)(text.bytes[i] >= ' ' && text.bytes[i] <= '~' ? text.bytes[i] : '?');
  }
  trace[text.size] = '\0';
}

static bool take_row(struct span_columns *columns, struct span *span) {
  columns->rows_left--;
  span->id = take_delta(&columns->ids, &columns->id);
  span->parent = take_optional(&columns->parents, &columns->parent);
  span->end_ns = take_delta(&columns->ends, &columns->end_us) * NS_PER_US;
  span->duration_ns = take_varint(&columns->durations);
  span->paused_ns = take_varint(&columns->pauses);
  span->thread = (uint32_t)take_delta(&columns->threads, &columns->thread);
  span->name = (uint32_t)take_delta(&columns->names, &columns->name);
  span->labels = take_at_most(&columns->labels, UINT32_MAX);
  span->is_open = take_varint(&columns->states) & STATE_OPEN;
  span->id_in_trace = take_varint(&columns->ids_in_trace);
  take_trace(&columns->traces, span->trace);
  if (span->paused_ns > span->duration_ns) span->paused_ns = span->duration_ns;
  return !has_failed(columns) && span->id != 0 && columns->end_us <= INT64_MAX / NS_PER_US &&
         span->duration_ns <= span->end_ns && (columns->thread | columns->name) <= UINT32_MAX;
}

// The record is checked now, so that the damage is known before the first span is asked for.
bool decode_spans(struct decoder *decoder, struct cursor body) {
  if (decoder_is_in_the_past(decoder)) return true;
  struct span_columns columns;
  if (!open_columns(&columns, body)) return false;
  for (struct span span; columns.rows_left > 0;) {
    if (!take_row(&columns, &span)) return false;
  }
  history_add(decoder, &decoder->span_records, body.next, cursor_left(&body));
  return true;
}

bool segment_next_span(struct segment *segment, struct span *span) {
  struct decoder *decoder = (struct decoder *)segment;
  while (decoder->span_columns.rows_left == 0) {
    if (decoder->span_records_read == decoder->span_records.size) return false;
    struct history_entry record = history_at(&decoder->span_records, decoder->span_records_read);
    decoder->span_records_read = record.next;
    open_columns(&decoder->span_columns, record.bytes);
  }
  take_row(&decoder->span_columns, span);
  if (span->thread >= segment->thread_count) span->thread = ID_DAMAGED;
  if (span->name >= segment->frame_count) span->name = ID_DAMAGED;
  if (span->labels >= segment->context_count) span->labels = segment->context_count - 1;
  return true;
}
