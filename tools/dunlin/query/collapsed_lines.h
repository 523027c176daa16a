// Turns the bytes of a text file into lines, in whatever pieces they come. It takes UTF-8 and
// UTF-16 with a byte order mark, and LF, CRLF or CR between lines.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_COLLAPSED_LINES_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_COLLAPSED_LINES_H

#include "tools/dunlin/support/memory.h"

enum { LONGEST_LINE = 64 << 20 };

// False stops the reading. A line over LONGEST_LINE comes as soon as it is known to be.
typedef bool line_taker(void *state, struct text line);

// Set the first two, and zero the rest.
struct lines {
  line_taker *take;
  void *state;
  uint64_t number;  // of the line that is being taken, from 1

  enum { ENCODING_UNKNOWN, ENCODING_BYTES, ENCODING_UTF16LE, ENCODING_UTF16BE } encoding;
  struct builder undecoded, decoded, line;
  uint32_t high_surrogate;
  bool follows_cr;
};

bool lines_feed(struct lines *lines, struct text bytes);
bool lines_finish(struct lines *lines);
void lines_release(struct lines *lines);

// Adds a UTF-16 code unit as UTF-8. `*high` holds the first of a pair meanwhile, and is otherwise
// 0. Half a pair becomes U+FFFD, so end with utf16_finish.
void utf16_add(struct builder *text, uint32_t *high, uint32_t unit);
void utf16_finish(struct builder *text, uint32_t *high);

#endif
