// Reads the numbers and columns of a record. Reading past the end, or a number that is out of
// range, gives zeros and sets `failed`, so that a decoder need only check once.
#ifndef DUNLIN_AGENT_RECORDING_CURSOR_H
#define DUNLIN_AGENT_RECORDING_CURSOR_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/base/text.h"

struct cursor {
  const uint8_t *next;
  const uint8_t *end;
  bool failed;
};

static inline size_t cursor_left(const struct cursor *cursor) {
  return (size_t)(cursor->end - cursor->next);
}

static inline uint64_t cursor_fail(struct cursor *cursor) {
  cursor->next = cursor->end;
  cursor->failed = true;
  return 0;
}

static inline uint64_t take_varint(struct cursor *cursor) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
    uint8_t byte = *cursor->next++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  return cursor_fail(cursor);
}

static inline uint32_t take_at_most(struct cursor *cursor, uint32_t limit) {
  uint64_t value = take_varint(cursor);
  return (uint32_t)(value <= limit ? value : cursor_fail(cursor));
}

static inline uint64_t delta_of(uint64_t code) {
  return (code >> 1) ^ (0 - (code & 1));
}

static inline uint64_t take_delta(struct cursor *cursor, uint64_t *previous) {
  return *previous += delta_of(take_varint(cursor));
}

static inline uint64_t take_optional(struct cursor *cursor, uint64_t *previous) {
  uint64_t code = take_varint(cursor);
  return code ? *previous += delta_of(code - 1) : 0;
}

static inline uint64_t take_id(struct cursor *cursor, uint64_t *highest) {
  uint64_t code = take_at_most(cursor, UINT32_MAX);
  return code & 1 ? *highest += code / 2 + 1 : code / 2;
}

static inline struct cursor take_bytes(struct cursor *cursor, uint64_t size) {
  if (size > cursor_left(cursor)) size = cursor_fail(cursor);
  cursor->next += size;
  return (struct cursor){cursor->next - size, cursor->next, cursor->failed};
}

// A length and that many bytes: a record's body, a column or a text.
static inline struct cursor take_part(struct cursor *cursor) {
  return take_bytes(cursor, take_varint(cursor));
}

static inline struct text cursor_text(struct cursor cursor) {
  return (struct text){(const char *)cursor.next, cursor_left(&cursor)};
}

#endif
