#include "tools/dunlin/query/collapsed_lines.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "agent/options/words.h"

enum { HIGH = 0xd800, LOW = 0xdc00, SURROGATE_MASK = 0xfc00, REPLACEMENT = 0xfffd };

static void add_character(struct builder *text, uint32_t character) {
  utf8proc_uint8_t bytes[4];
  size_t size = utf8proc_encode_char((utf8proc_int32_t)character, bytes);
  builder_add(text, (struct text){(const char *)bytes, size});
}

void utf16_finish(struct builder *text, uint32_t *high) {
  if (*high != 0) add_character(text, REPLACEMENT);
  *high = 0;
}

void utf16_add(struct builder *text, uint32_t *high, uint32_t unit) {
  bool is_low = (unit & SURROGATE_MASK) == LOW;
  if (is_low && *high != 0) {
    add_character(text, 0x10000 + ((*high - HIGH) << 10) + (unit - LOW));
    *high = 0;
    return;
  }
  utf16_finish(text, high);
  if ((unit & SURROGATE_MASK) == HIGH) {
    *high = unit;
  } else {
    add_character(text, is_low ? REPLACEMENT : unit);
  }
}

// Files that were joined have a byte order mark at the start of each.
static bool end_line(struct lines *lines) {
  struct text line = builder_text(&lines->line);
  word_take(&line, "\xef\xbb\xbf");
  lines->line.size = 0;
  lines->number++;
  return lines->take(lines->state, line);
}

static bool split(struct lines *lines, struct text text) {
  for (size_t start = 0, end = 0; start < text.size; start = ++end) {
    bool follows_cr = lines->follows_cr;
    lines->follows_cr = false;
    if (follows_cr && text.bytes[start] == '\n') continue;
    while (end < text.size && text.bytes[end] != '\n' && text.bytes[end] != '\r') end++;
    builder_add(&lines->line, (struct text){text.bytes + start, end - start});
    if (end == text.size && lines->line.size <= LONGEST_LINE + sizeof "BOM") break;
    lines->follows_cr = end < text.size && text.bytes[end] == '\r';
    if (!end_line(lines)) return false;
  }
  return true;
}

// Not iconv, whose UTF-16 is a module that slim containers leave out.
static bool split_utf16(struct lines *lines) {
  uint8_t *bytes = (uint8_t *)lines->undecoded.bytes;
  size_t size = lines->undecoded.size, upper = lines->encoding == ENCODING_UTF16LE;
  lines->decoded.size = 0;
  for (size_t at = 0; at + 1 < size; at += 2) {
    utf16_add(&lines->decoded, &lines->high_surrogate,
              (uint32_t)bytes[at + upper] << 8 | bytes[at + 1 - upper]);
  }
  if (size % 2 != 0) bytes[0] = bytes[size - 1];
  lines->undecoded.size = size % 2;
  return split(lines, builder_text(&lines->decoded));
}

bool lines_feed(struct lines *lines, struct text bytes) {
  if (lines->encoding == ENCODING_BYTES) return split(lines, bytes);
  builder_add(&lines->undecoded, bytes);
  struct text held = builder_text(&lines->undecoded);
  if (held.size < 2) return true;
  if (lines->encoding == ENCODING_UNKNOWN) {
    lines->encoding = text_starts_with(held, "\xff\xfe")   ? ENCODING_UTF16LE
                      : text_starts_with(held, "\xfe\xff") ? ENCODING_UTF16BE
                                                           : ENCODING_BYTES;
  }
  if (lines->encoding != ENCODING_BYTES) return split_utf16(lines);
  lines->undecoded.size = 0;
  return split(lines, held);
}

bool lines_finish(struct lines *lines) {
  utf16_finish(&lines->line, &lines->high_surrogate);
  if (lines->encoding == ENCODING_UNKNOWN) {
    if (!split(lines, builder_text(&lines->undecoded))) return false;
  } else if (lines->undecoded.size > 0) {
    add_character(&lines->line, REPLACEMENT);
  }
  return lines->line.size == 0 || end_line(lines);
}

void lines_release(struct lines *lines) {
  free(lines->undecoded.bytes);
  free(lines->decoded.bytes);
  free(lines->line.bytes);
}
