#include <sys/param.h>

#include "agent/recording/decoder.h"

struct counter_value {
  uint64_t value;
  bool is_known;
};

struct stored_note {
  uint64_t time_ns;
  struct stored_text text;
};

struct stored_revision {
  uint64_t since_ms;
  size_t first_row;  // in `property_rows`
};

// Replaces the texts of `list` from `first` on with those in a record's column, whose number is a
// multiple of `group`.
static bool take_texts(struct decoder *decoder, struct cursor column, struct buffer *list,
                       size_t first, size_t group, size_t max_groups) {
  struct cursor check = column;
  size_t count = 0;
  for (; cursor_left(&check); count++) take_part(&check);
  if (check.failed || count % group || count / group > max_groups) return false;
  list->size = first * sizeof(struct stored_text);
  struct stored_text *texts = decoder_extend(decoder, list, count, sizeof *texts);
  for (size_t i = 0; texts && i < count; i++) {
    texts[i] = decoder_keep_text(decoder, take_part(&column));
  }
  return true;
}

// A repetition has the same time, and takes the place of what it repeats.
bool decode_properties(struct decoder *decoder, struct cursor body) {
  struct cursor column = take_part(&body);
  struct stored_revision next = {cursor_left(&body) ? take_varint(&body) : 0,
                                 decoder->property_rows.size / sizeof(struct stored_text)};
  const struct stored_revision *rows = decoder->revision_rows.data;
  size_t count = decoder->revision_rows.size / sizeof *rows;
  bool replaces = count && (next.since_ms <= rows[count - 1].since_ms || count == MAX_REVISIONS);
  if (replaces) next = rows[count - 1];
  if (body.failed || next.since_ms > UINT64_MAX / NS_PER_MS ||
      !take_texts(decoder, column, &decoder->property_rows, next.first_row, 2, MAX_PROPERTIES)) {
    return false;
  }
  if (!replaces && !buffer_append(&decoder->revision_rows, &next, sizeof next)) {
    decoder->is_out_of_memory = true;
  }
  return true;
}

bool decode_list(struct decoder *decoder, struct cursor body) {
  struct cursor key = take_part(&body);
  struct cursor value = take_part(&body);
  if (body.failed) return false;
  struct stored_text *rows = decoder->list_rows.data;
  size_t count = decoder->list_rows.size / sizeof *rows / 2;
  for (size_t i = 0; i < count; i++) {
    if (!text_equal(text_store_get(&decoder->text, rows[2 * i]), cursor_text(key))) continue;
    rows[2 * i + 1] = decoder_keep_text(decoder, value);
    return true;
  }
  if (count == MAX_LISTS) return false;
  struct stored_text *added = decoder_extend(decoder, &decoder->list_rows, 2, sizeof *added);
  if (!added) return true;
  added[0] = decoder_keep_text(decoder, key);
  added[1] = decoder_keep_text(decoder, value);
  return true;
}

bool decode_counter_names(struct decoder *decoder, struct cursor body) {
  return take_texts(decoder, take_part(&body), &decoder->counter_names, 0, 1, MAX_COUNTERS);
}

bool decode_counters(struct decoder *decoder, struct cursor body) {
  struct buffer *values = &decoder->counter_values;
  if (!values->size) decoder_extend(decoder, values, MAX_COUNTERS, sizeof(struct counter_value));
  struct cursor column = take_part(&body);
  while (values->size && cursor_left(&column)) {
    uint32_t id = take_at_most(&column, MAX_COUNTERS - 1);
    struct counter_value value = {take_varint(&column), true};
    if (!column.failed) ((struct counter_value *)values->data)[id] = value;
  }
  bool keeps_readings = decoder->is_followed && !decoder->reach.only_facts;
  if (keeps_readings && values->size && !decoder_is_in_the_past(decoder)) {
    size_t named = decoder->counter_names.size / sizeof(struct stored_text);
    history_add(decoder, &decoder->readings, values->data, named * sizeof(struct counter_value));
  }
  return !column.failed;
}

bool decode_note(struct decoder *decoder, struct cursor body) {
  uint64_t time_ms = take_varint(&body);
  struct cursor text = take_part(&body);
  if (body.failed || decoder->note_rows.size == MAX_NOTES * sizeof(struct stored_note))
    return false;
  struct stored_note *note = decoder_extend(decoder, &decoder->note_rows, 1, sizeof *note);
  if (note) *note = (struct stored_note){time_ms * NS_PER_MS, decoder_keep_text(decoder, text)};
  return true;
}

static uint64_t take_tally(struct cursor *body, uint64_t value_count, uint64_t *values) {
  uint64_t records = take_varint(body);
  for (uint64_t v = 0; v < value_count && !body->failed; v++) {
    uint64_t value = take_varint(body);
    if (v < SAMPLE_VALUES) values[v] = value;
  }
  return records;
}

bool decode_totals(struct decoder *decoder, struct cursor body) {
  uint64_t event = take_varint(&body);
  if (event >= EVENT_KIND_COUNT) {
    decoder->segment.skipped_records++;
    return true;
  }
  uint64_t value_count = take_varint(&body);
  struct event_totals totals = {0};
  totals.records = take_tally(&body, value_count, totals.values);
  totals.unwritten_records = take_tally(&body, value_count, totals.unwritten);
  if (!body.failed) decoder->segment.totals[event] = totals;
  return !body.failed;
}

static void finish_properties(struct decoder *decoder, const struct buffer *rows,
                              struct buffer *result) {
  const struct stored_text *texts = rows->data;
  size_t count = rows->size / sizeof *texts / 2;
  result->size = 0;
  struct property *properties = decoder_extend(decoder, result, count, sizeof *properties);
  if (!properties) return;
  for (size_t i = 0; i < count; i++) {
    properties[i].key = text_store_get(&decoder->text, texts[2 * i]);
    properties[i].value = text_store_get(&decoder->text, texts[2 * i + 1]);
  }
}

static void finish_revisions(struct decoder *decoder) {
  const struct stored_revision *rows = decoder->revision_rows.data;
  size_t count = decoder->revision_rows.size / sizeof *rows;
  struct revision *revisions =
      decoder_extend(decoder, &decoder->revisions, count, sizeof *revisions);
  if (decoder->is_out_of_memory || !count) return;
  const struct property *properties = decoder->properties.data;
  size_t end = decoder->properties.size / sizeof *properties;
  uint64_t to_ns = UINT64_MAX;
  for (size_t i = count; i-- > 0;) {
    size_t first = rows[i].first_row / 2;
    revisions[i] = (struct revision){i ? rows[i].since_ms * NS_PER_MS : 0, to_ns,
                                     properties + first, end - first};
    to_ns = revisions[i].from_ns;
    end = first;
  }
  decoder->segment.revisions = revisions;
  decoder->segment.revision_count = count;
  decoder->segment.properties = revisions[count - 1].properties;
  decoder->segment.property_count = revisions[count - 1].property_count;
}

static void finish_counters(struct decoder *decoder) {
  const struct stored_text *names = decoder->counter_names.data;
  const struct counter_value *values = decoder->counter_values.data;
  size_t count = values ? decoder->counter_names.size / sizeof *names : 0;
  struct counter *counters = decoder_extend(decoder, &decoder->counters, count, sizeof *counters);
  for (size_t id = 0; counters && id < count; id++) {
    if (!values[id].is_known) continue;
    counters[decoder->segment.counter_count++] =
        (struct counter){text_store_get(&decoder->text, names[id]), values[id].value};
  }
  decoder->segment.counters = counters;
}

static void finish_notes(struct decoder *decoder) {
  const struct stored_note *rows = decoder->note_rows.data;
  size_t count = decoder->note_rows.size / sizeof *rows;
  struct note *notes =
      count ? decoder_extend(decoder, &decoder->notes, count, sizeof *notes) : NULL;
  if (!notes) return;
  for (size_t i = 0; i < count; i++) {
    notes[i] = (struct note){rows[i].time_ns, text_store_get(&decoder->text, rows[i].text)};
  }
  decoder->segment.notes = notes;
  decoder->segment.note_count = count;
}

void finish_facts(struct decoder *decoder) {
  decoder->revisions.size = decoder->notes.size = 0;
  decoder->counters.size = decoder->segment.counter_count = 0;
  finish_properties(decoder, &decoder->property_rows, &decoder->properties);
  finish_properties(decoder, &decoder->list_rows, &decoder->lists);
  decoder->segment.lists = decoder->lists.data;
  decoder->segment.list_count = decoder->lists.size / sizeof(struct property);
  finish_revisions(decoder);
  finish_counters(decoder);
  finish_notes(decoder);
}

const struct property *revision_property(const struct revision *revision, const char *key) {
  for (size_t i = 0; i < revision->property_count; i++) {
    if (text_equal(revision->properties[i].key, text_of(key))) return &revision->properties[i];
  }
  return NULL;
}

const struct property *segment_property(const struct segment *segment, const char *key) {
  size_t count = segment->revision_count;
  return count ? revision_property(&segment->revisions[count - 1], key) : NULL;
}

struct reading segment_earliest_reading(const struct segment *segment, const char *name) {
  const struct decoder *decoder = (const struct decoder *)segment;
  if (!decoder->readings.size) return (struct reading){0};
  struct history_entry earliest = history_at(&decoder->readings, 0);
  const struct stored_text *names = decoder->counter_names.data;
  struct counter_value counter = {0};
  size_t count = MIN(decoder->counter_names.size / sizeof *names,
                     cursor_left(&earliest.bytes) / sizeof counter);
  for (size_t id = 0; id < count; id++) {
    if (!text_equal(text_store_get(&decoder->text, names[id]), text_of(name))) continue;
    memcpy(&counter, earliest.bytes.next + id * sizeof counter, sizeof counter);
  }
  return (struct reading){counter.is_known ? earliest.time_ns : 0, counter.value};
}

const struct counter *segment_counter(const struct segment *segment, const char *name) {
  for (size_t i = 0; i < segment->counter_count; i++) {
    if (text_equal(segment->counters[i].name, text_of(name))) return &segment->counters[i];
  }
  return NULL;
}
