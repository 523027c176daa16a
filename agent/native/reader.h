// Reads DWARF's encodings from memory that may vanish, a piece at a time.
// Any thread or signal handler.
#ifndef DUNLIN_AGENT_NATIVE_READER_H
#define DUNLIN_AGENT_NATIVE_READER_H

#include <stdbool.h>
#include <stdint.h>

// A read at or past `end`, or of unreadable memory, sets `failed`, and later results mean nothing.
// Users may move `at` and `end` freely.
struct reader {
  uintptr_t at;
  uintptr_t end;
  uintptr_t piece_at;
  uint32_t piece_size;
  bool failed;
  uint8_t piece[96];
};

static inline void reader_open(struct reader *reader, uintptr_t at, uintptr_t end) {
  reader->at = reader->piece_at = at;
  reader->end = end;
  reader->piece_size = 0;
  reader->failed = false;
}

static inline bool reader_has_more(const struct reader *reader) {
  return !reader->failed && reader->at < reader->end;
}

uint8_t reader_byte(struct reader *reader);

// Little-endian integers of 1 to 8 bytes.
uint64_t reader_unsigned(struct reader *reader, unsigned size);
int64_t reader_signed(struct reader *reader, unsigned size);

uint64_t reader_uleb(struct reader *reader);
int64_t reader_sleb(struct reader *reader);

// Passes over bytes that follow their own length.
void reader_skip_block(struct reader *reader);

// A number in one of the DW_EH_PE formats, without the base that the encoding may name.
uint64_t reader_encoded(struct reader *reader, uint8_t encoding);

// An absolute or pc-relative address.
uintptr_t reader_address(struct reader *reader, uint8_t encoding);

#endif
