#include "agent/recording/decoder.h"
#include "lockfree/log_buckets.h"

static bool open_columns(struct histogram_columns *columns, struct cursor body) {
  *columns = (struct histogram_columns){.event = take_at_most(&body, EVENT_KIND_COUNT - 1)};
  columns->rows_left = take_at_most(&body, MAX_RECORD_ROWS);
  columns->times = take_part(&body);
  columns->threads = take_part(&body);
  columns->frames = take_part(&body);
  columns->sizes = take_part(&body);
  columns->steps = take_part(&body);
  columns->counts = take_part(&body);
  return !body.failed;
}

static bool take_buckets(struct histogram_columns *columns, struct bucket_count *buckets,
                         size_t count) {
  uint32_t lowest = 0;
  for (size_t i = 0; i < count; i++) {
    buckets[i].bucket = lowest + take_at_most(&columns->steps, LOG_BUCKETS);
    buckets[i].count = take_varint(&columns->counts);
    lowest = buckets[i].bucket + 1;
  }
  return lowest <= LOG_BUCKETS && !columns->steps.failed && !columns->counts.failed;
}

static bool take_row(struct decoder *decoder, struct histogram_columns *columns,
                     struct histogram *histogram) {
  const struct segment_identity *identity = &decoder->segment.identity;
  columns->rows_left--;
  uint64_t time_ms = take_delta(&columns->times, &columns->time_ms);
  uint64_t thread = take_delta(&columns->threads, &columns->thread);
  uint64_t frame = take_delta(&columns->frames, &columns->frame);
  *histogram = (struct histogram){.time_ns = time_ms * NS_PER_MS,
                                  .thread = (uint32_t)thread,
                                  .frame = (uint32_t)frame,
                                  .event = columns->event,
                                  .buckets = decoder->buckets.data,
                                  .bucket_count = take_at_most(&columns->sizes, LOG_BUCKETS)};
  return take_buckets(columns, decoder->buckets.data, histogram->bucket_count) &&
         time_ms >= identity->start_ns / NS_PER_MS && time_ms <= identity->end_ns / NS_PER_MS &&
         (thread | frame) <= UINT32_MAX && !columns->times.failed && !columns->threads.failed &&
         !columns->frames.failed && !columns->sizes.failed;
}

// The record is checked now, so that the damage is known before the first histogram is asked for.
bool decode_histograms(struct decoder *decoder, struct cursor body) {
  struct cursor lead = body;
  if (take_varint(&lead) >= EVENT_KIND_COUNT) {
    decoder->segment.skipped_records++;
    return true;
  }
  if (decoder_is_in_the_past(decoder)) return true;
  struct buffer *buckets = &decoder->buckets;
  if (!buckets->size) decoder_extend(decoder, buckets, LOG_BUCKETS, sizeof(struct bucket_count));
  struct histogram_columns columns;
  if (!buckets->size || !open_columns(&columns, body)) return false;
  for (struct histogram histogram; columns.rows_left > 0;) {
    if (!take_row(decoder, &columns, &histogram)) return false;
  }
  history_add(decoder, &decoder->histogram_records, body.next, cursor_left(&body));
  return true;
}

bool segment_next_histogram(struct segment *segment, struct histogram *histogram) {
  struct decoder *decoder = (struct decoder *)segment;
  while (decoder->histogram_columns.rows_left == 0) {
    if (decoder->histogram_records_read == decoder->histogram_records.size) return false;
    struct history_entry record =
        history_at(&decoder->histogram_records, decoder->histogram_records_read);
    decoder->histogram_records_read = record.next;
    open_columns(&decoder->histogram_columns, record.bytes);
  }
  take_row(decoder, &decoder->histogram_columns, histogram);
  if (histogram->thread >= segment->thread_count) histogram->thread = ID_DAMAGED;
  if (histogram->frame >= segment->frame_count) histogram->frame = ID_DAMAGED;
  return true;
}
