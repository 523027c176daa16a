#include "agent/native/reader.h"

#include "agent/native/dwarf.h"
#include "agent/os/safe_read.h"

enum { SMALLEST_PAGE = 4096 };

static uint64_t fail(struct reader *reader) {
  reader->failed = true;
  return 0;
}

// A piece stops at the end of its page, since the next one may not be mapped.
static bool fetch_piece(struct reader *reader) {
  uint32_t size = SMALLEST_PAGE - reader->at % SMALLEST_PAGE;
  if (size > sizeof reader->piece) size = sizeof reader->piece;
  reader->piece_at = reader->at;
  reader->piece_size = size;
  return safe_read_bytes(reader->piece, reader->at, size);
}

uint8_t reader_byte(struct reader *reader) {
  if (!reader_has_more(reader)) return fail(reader);
  bool fetched = reader->at - reader->piece_at < reader->piece_size;
  if (!fetched && !fetch_piece(reader)) return fail(reader);
  return reader->piece[reader->at++ - reader->piece_at];
}

static int64_t extend_sign(uint64_t value, unsigned bits) {
  if (bits >= 64) return (int64_t)value;
  uint64_t sign = UINT64_C(1) << (bits - 1);
  return (int64_t)((value ^ sign) - sign);
}

uint64_t reader_unsigned(struct reader *reader, unsigned size) {
  uint64_t value = 0;
  for (unsigned i = 0; i < size; i++) value |= (uint64_t)reader_byte(reader) << (8 * i);
  return value;
}

int64_t reader_signed(struct reader *reader, unsigned size) {
  return extend_sign(reader_unsigned(reader, size), 8 * size);
}

static uint64_t read_leb(struct reader *reader, bool is_signed) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    uint8_t byte = reader_byte(reader);
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return is_signed ? (uint64_t)extend_sign(value, shift + 7) : value;
  }
  return fail(reader);
}

uint64_t reader_uleb(struct reader *reader) {
  return read_leb(reader, false);
}

int64_t reader_sleb(struct reader *reader) {
  return (int64_t)read_leb(reader, true);
}

void reader_skip_block(struct reader *reader) {
  uint64_t size = reader_uleb(reader);
  reader->at += reader->failed || size > reader->end - reader->at ? fail(reader) : size;
}

uint64_t reader_encoded(struct reader *reader, uint8_t encoding) {
  switch (encoding & PE_FORMAT_MASK) {
    case PE_ULEB128:
      return reader_uleb(reader);
    case PE_SLEB128:
      return (uint64_t)reader_sleb(reader);
    case PE_UDATA2:
      return reader_unsigned(reader, 2);
    case PE_SDATA2:
      return (uint64_t)reader_signed(reader, 2);
    case PE_UDATA4:
      return reader_unsigned(reader, 4);
    case PE_SDATA4:
      return (uint64_t)reader_signed(reader, 4);
    case PE_ABSPTR:
    case PE_UDATA8:
    case PE_SDATA8:
      return reader_unsigned(reader, 8);
    default:
      return fail(reader);
  }
}

uintptr_t reader_address(struct reader *reader, uint8_t encoding) {
  uint8_t base = encoding & PE_BASE_MASK;
  if (base != PE_ABSPTR && base != PE_PCREL) return fail(reader);
  uintptr_t from = base == PE_PCREL ? reader->at : 0;
  return from + reader_encoded(reader, encoding);
}
