// Gathers records into blocks, compresses them and appends them to a segment, in fixed memory.
// After a failure it discards what it is given. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_BLOCK_WRITER_H
#define DUNLIN_AGENT_RECORDING_BLOCK_WRITER_H

#include <zstd.h>

#include "agent/base/allowance.h"
#include "agent/base/text.h"
#include "agent/recording/segment_file.h"

enum {
  BLOCK_WRITER_MEMORY = 352 << 10,  // with the compressor's
  MAX_RECORD_BODY_BYTES = 66 << 10,
  MAX_VARINT_BYTES = 10,
  MAX_BLOCK_PIECES = 32,
};

// Set `file` and zero the rest.
struct block_writer {
  struct segment_file *file;
  struct allowance allowance;
  ZSTD_CCtx *compressor;
  uint8_t *payload;
  uint8_t *next;
  uint8_t *record;  // where the open record's body begins
  uint8_t *column;
  uint32_t piece_ends[MAX_BLOCK_PIECES];
  uint32_t pieces;
  int error;
};

// Bracket one flush. Each returns 0 or an errno.
int block_writer_start(struct block_writer *writer);
int block_writer_finish(struct block_writer *writer);

void block_writer_release(struct block_writer *writer);
size_t block_writer_memory(const struct block_writer *writer);

// `max_bytes`, at most MAX_RECORD_BODY_BYTES, bounds the contents of the record's columns.
void record_begin(struct block_writer *writer, enum record_kind kind, size_t max_bytes);
void record_end(struct block_writer *writer);

void column_begin(struct block_writer *writer);
void column_end(struct block_writer *writer);

// Returns its end.
static inline uint8_t *store_varint(uint8_t *next, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *next++ = (uint8_t)(value | 0x80);
  *next++ = (uint8_t)value;
  return next;
}

static inline void put_varint(struct block_writer *writer, uint64_t value) {
  writer->next = store_varint(writer->next, value);
}

// The difference from `*previous`, which becomes `value`.
static inline uint64_t delta_code(uint64_t *previous, uint64_t value) {
  uint64_t delta = value - *previous;
  *previous = value;
  return (delta << 1) ^ (0 - (delta >> 63));
}

static inline void put_delta(struct block_writer *writer, uint64_t *previous, uint64_t value) {
  put_varint(writer, delta_code(previous, value));
}

// For a number below 2^63, where 0 means none.
static inline void put_optional(struct block_writer *writer, uint64_t *previous, uint64_t value) {
  put_varint(writer, value ? delta_code(previous, value) + 1 : 0);
}

// Ids are mostly first used in the order that they were given, so a new one is a small step.
static inline void put_id(struct block_writer *writer, uint32_t *highest, uint32_t id) {
  put_varint(writer, id > *highest ? (uint64_t)(id - *highest) * 2 - 1 : (uint64_t)id * 2);
  if (id > *highest) *highest = id;
}

static inline void put_bytes(struct block_writer *writer, struct text text) {
  memcpy(writer->next, text.bytes, text.size);
  writer->next += text.size;
}

static inline void put_text(struct block_writer *writer, struct text text) {
  put_varint(writer, text.size);
  put_bytes(writer, text);
}

#endif
