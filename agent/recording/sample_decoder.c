#include <sys/param.h>

#include "agent/recording/decoder.h"

static bool take_values(struct cursor *body, size_t known, struct sample *samples, uint32_t count,
                        uint32_t *distinct) {
  struct cursor repeats = take_part(body);
  struct cursor columns[SAMPLE_VALUES];
  uint64_t previous[SAMPLE_VALUES] = {0};
  for (size_t v = 0; v < known; v++) columns[v] = take_part(body);

  uint32_t distinct_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t repeat = take_at_most(&repeats, distinct_count);
    if (!repeat) {
      for (size_t v = 0; v < known; v++) take_delta(&columns[v], &previous[v]);
      distinct[distinct_count++] = i;
    }
    memcpy(samples[i].values, repeat ? samples[distinct[repeat - 1]].values : previous,
           sizeof previous);
  }
  bool failed = repeats.failed;
  for (size_t v = 0; v < known; v++) failed |= columns[v].failed;
  return !failed;
}

static bool take_rows(const struct decoder *decoder, struct cursor *body, enum event_kind event,
                      struct sample *samples, uint32_t count) {
  struct cursor times = take_part(body);
  struct cursor threads = take_part(body);
  struct cursor contexts = take_part(body);
  uint64_t start_ms = decoder->segment.identity.start_ns / NS_PER_MS;
  uint64_t end_ms = decoder->segment.identity.end_ns / NS_PER_MS;
  uint64_t time_ms = 0;
  uint64_t thread = 0;
  uint64_t highest = 0;
  for (uint32_t i = 0; i < count; i++) {
    take_delta(&times, &time_ms);
    take_delta(&threads, &thread);
    uint64_t context = take_id(&contexts, &highest);
    if (time_ms < start_ms || time_ms > end_ms || (thread | context) > UINT32_MAX) return false;
    samples[i].time_ns = time_ms * NS_PER_MS;
    samples[i].thread = (uint32_t)thread;
    samples[i].context = (uint32_t)context;
    samples[i].event = event;
  }
  return !times.failed && !threads.failed && !contexts.failed;
}

// The column may be absent, or end early.
static bool take_spans(struct cursor *body, uint64_t unknown_values, struct sample *samples,
                       uint32_t count) {
  for (; unknown_values > 0 && cursor_left(body); unknown_values--) take_part(body);
  struct cursor spans = cursor_left(body) ? take_part(body) : *body;
  uint64_t previous = 0;
  for (uint32_t i = 0; i < count; i++) {
    samples[i].span = cursor_left(&spans) ? take_optional(&spans, &previous) : 0;
  }
  return !spans.failed;
}

// Leaves the samples of a record, of a known event, in the batch.
static bool fill_batch(struct decoder *decoder, struct cursor body) {
  enum event_kind event = take_at_most(&body, EVENT_KIND_COUNT - 1);
  uint32_t count = take_at_most(&body, MAX_RECORD_ROWS);
  uint64_t value_count = take_varint(&body);
  uint64_t known = MIN(value_count, (uint64_t)event_value_count(event));
  decoder->batch.size = decoder->batch_read = 0;
  if (body.failed || count > cursor_left(&body)) return false;
  // After the samples comes scratch room for the indexes of those with distinct values.
  struct sample *samples =
      decoder_extend(decoder, &decoder->batch, count, sizeof *samples + sizeof(uint32_t));
  bool is_valid = samples && take_rows(decoder, &body, event, samples, count) &&
                  take_values(&body, known, samples, count, (uint32_t *)(samples + count)) &&
                  take_spans(&body, value_count - known, samples, count);
  decoder->batch.size = is_valid ? count * sizeof *samples : 0;
  return is_valid;
}

// The record is checked now, so that the damage is known before the first sample is asked for.
bool decode_samples(struct decoder *decoder, struct cursor body) {
  struct cursor lead = body;
  if (take_varint(&lead) >= EVENT_KIND_COUNT) {
    decoder->segment.skipped_records++;
    return true;
  }
  if (decoder_is_in_the_past(decoder)) return true;
  if (!fill_batch(decoder, body)) return false;
  decoder->batch.size = 0;
  history_add(decoder, &decoder->sample_records, body.next, cursor_left(&body));
  return true;
}

static bool next_given(struct decoder *decoder, struct sample *sample) {
  if (decoder->given_read == decoder->given_count) return false;
  *sample = decoder->given_samples[decoder->given_read++];
  return true;
}

bool segment_next_sample(struct segment *segment, struct sample *sample) {
  struct decoder *decoder = (struct decoder *)segment;
  while (decoder->batch_read == decoder->batch.size) {
    if (decoder->sample_records_read == decoder->sample_records.size)
      return next_given(decoder, sample);
    struct history_entry record =
        history_at(&decoder->sample_records, decoder->sample_records_read);
    decoder->sample_records_read = record.next;
    fill_batch(decoder, record.bytes);
  }
  memcpy(sample, (char *)decoder->batch.data + decoder->batch_read, sizeof *sample);
  decoder->batch_read += sizeof *sample;
  if (sample->thread >= segment->thread_count) sample->thread = ID_DAMAGED;
  if (sample->context >= segment->context_count) sample->context = segment->context_count - 1;
  return true;
}

void segment_rewind(struct segment *segment) {
  struct decoder *decoder = (struct decoder *)segment;
  decoder->sample_records_read = decoder->batch_read = decoder->batch.size = 0;
  decoder->given_read = 0;
  decoder->histogram_records_read = decoder->histogram_columns.rows_left = 0;
  decoder->span_records_read = decoder->span_columns.rows_left = 0;
}
