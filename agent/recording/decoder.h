// Turns a segment's records into the tables of a `struct segment`. Internal to the reader.
#ifndef DUNLIN_AGENT_RECORDING_DECODER_H
#define DUNLIN_AGENT_RECORDING_DECODER_H

#include "agent/base/id_map.h"
#include "agent/recording/cursor.h"
#include "agent/recording/format.h"
#include "agent/recording/reader.h"
#include "agent/recording/text_store.h"

// Where the search for blocks stands.
struct block_progress {
  bool has_tag;
  uint32_t tag;
  uint64_t next_number;
  size_t blocks;
  uint64_t payload_bytes;
  uint64_t wasted_bytes;
};

// What is left of one record of histograms.
struct histogram_columns {
  enum event_kind event;
  uint32_t rows_left;
  struct cursor times, threads, frames, sizes, steps, counts;
  uint64_t time_ms, thread, frame;
};

// And of one record of spans.
struct span_columns {
  uint32_t rows_left;
  struct cursor ids, parents, ends, durations, pauses, threads, names, labels, states, ids_in_trace,
      traces;
  uint64_t id, parent, end_us, thread, name;
};

// Rows that damage took away stay zero, which in every table means `[unknown: damaged]`.
struct decoder {
  struct segment segment;  // first, so that one pointer is both
  struct allowance allowance;
  bool is_out_of_memory;
  struct block_progress progress;
  bool is_followed;
  uint64_t keep_from_ns;
  struct reach reach;

  struct buffer text;
  struct buffer strings;        // struct stored_text
  struct buffer function_rows;  // four string ids
  struct buffer thread_rows;    // a tid and a string id
  struct buffer frames;
  struct buffer contexts;
  struct buffer first_callees;  // by the caller's frame: the callees' frames of the first ranks
  struct id_map calls;          // for the later ranks
  uint64_t call_salt;

  struct buffer property_rows;   // struct stored_text, for key and value in turn
  struct buffer list_rows;       // the same
  struct buffer revision_rows;   // struct stored_revision
  struct buffer counter_names;   // struct stored_text
  struct buffer counter_values;  // struct counter_value
  struct buffer readings;        // a history of the counters' values, when followed
  struct buffer note_rows;       // struct stored_note
  struct buffer ledger_entries;  // struct stored_entry
  struct buffer ledger_data;

  struct buffer sample_records;  // a history, kept encoded, which is a tenth of the size
  size_t sample_records_read;
  struct buffer batch;  // the samples of one record
  size_t batch_read;
  const struct sample *given_samples;  // those of an assembled segment, which has no records
  size_t given_count, given_read;
  struct buffer histogram_records;  // a history too
  size_t histogram_records_read;
  struct histogram_columns histogram_columns;
  struct buffer buckets;       // of one histogram
  struct buffer span_records;  // a history
  size_t span_records_read;
  struct span_columns span_columns;

  // Made from the rows once the text has stopped moving.
  struct buffer functions;
  struct buffer threads;
  struct buffer properties;
  struct buffer lists;
  struct buffer counters;
  struct buffer revisions;
  struct buffer notes;
  struct buffer damages;
};

// Adds `count` rows of `size` bytes. NULL, and noted in the decoder, when memory is short.
static inline void *decoder_extend(struct decoder *decoder, struct buffer *table, size_t count,
                                   size_t size) {
  void *rows = buffer_extend(table, count * size);
  decoder->is_out_of_memory |= !rows;
  return rows;
}

static inline struct stored_text decoder_keep_text(struct decoder *decoder, struct cursor text) {
  struct stored_text kept = text_store_add(&decoder->text, cursor_text(text));
  decoder->is_out_of_memory |= !kept.end;
  return kept;
}

// A history is a series of byte strings, each with the end of the time that its block covers.
struct history_entry {
  uint64_t time_ns;
  struct cursor bytes;
  size_t next;  // the offset of the entry after it
};

void history_add(struct decoder *decoder, struct buffer *history, const void *bytes, size_t size);
struct history_entry history_at(const struct buffer *history, size_t offset);
void history_forget_before(struct buffer *history, uint64_t time_ns);

// Whether the block being decoded is too old for a history.
static inline bool decoder_is_in_the_past(const struct decoder *decoder) {
  return decoder->segment.identity.end_ns < decoder->keep_from_ns;
}

// Each decodes the body of one record, and returns false when that is malformed.
bool decode_strings(struct decoder *decoder, struct cursor body);
bool decode_functions(struct decoder *decoder, struct cursor body);
bool decode_frames(struct decoder *decoder, struct cursor body);
bool decode_contexts(struct decoder *decoder, struct cursor body);
bool decode_threads(struct decoder *decoder, struct cursor body);
bool decode_samples(struct decoder *decoder, struct cursor body);
bool decode_histograms(struct decoder *decoder, struct cursor body);
bool decode_spans(struct decoder *decoder, struct cursor body);
bool decode_list(struct decoder *decoder, struct cursor body);
bool decode_ledger(struct decoder *decoder, struct cursor body);
bool decode_properties(struct decoder *decoder, struct cursor body);
bool decode_counter_names(struct decoder *decoder, struct cursor body);
bool decode_counters(struct decoder *decoder, struct cursor body);
bool decode_note(struct decoder *decoder, struct cursor body);
bool decode_totals(struct decoder *decoder, struct cursor body);

// Before the first record, and after the last. More records may follow a reopening.
void start_dictionary(struct decoder *decoder);
void finish_dictionary(struct decoder *decoder);
void finish_facts(struct decoder *decoder);
void reopen_dictionary(struct decoder *decoder);

// Decodes every intact block in `bytes`, which are the file from `finished_bytes` on, and notes
// what lies between them.
void decode_blocks(struct decoder *decoder, const uint8_t *bytes, size_t size);

// Its offset counts from `finished_bytes`.
void decoder_note_damage(struct decoder *decoder, struct damage damage);

#endif
