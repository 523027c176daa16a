#include "tools/dunlin/support/printable.h"

#include <stdlib.h>
#include <utf8proc.h>

enum { LONGEST_SHOWN = 1000, CUT_TO = 200, LINE_WIDTH = 100 };

static bool needs_escape(utf8proc_int32_t character, const char *also) {
  if (character >= ' ' && character < 0x7f) return strchr(also, character) != NULL;
  utf8proc_category_t category = utf8proc_category(character);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

static void add_escape(struct builder *builder, unsigned character) {
  if (character > 0xffff) {
    builder_format(builder, "\\u%04x", 0xd800 + ((character - 0x10000) >> 10));
    character = 0xdc00 + (character & 0x3ff);
  }
  builder_format(builder, "\\u%04x", character);
}

// Stops at the first character that starts at `limit` or later.
static void add_up_to(struct builder *builder, struct text text, size_t limit, const char *also) {
  const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)text.bytes;
  for (size_t at = 0; at < limit;) {
    utf8proc_int32_t character;
    utf8proc_ssize_t size = utf8proc_iterate(bytes + at, text.size - at, &character);
    if (size <= 0) {
      builder_format(builder, "\\x%02x", bytes[at]);
      size = 1;
    } else if (needs_escape(character, also)) {
      add_escape(builder, character);
    } else {
      builder_add(builder, (struct text){text.bytes + at, size});
    }
    at += size;
  }
}

void printable_add(struct builder *builder, struct text text, const char *also) {
  add_up_to(builder, text, text.size, also);
}

void printable_write(FILE *out, struct text text) {
  struct builder shown = {0};
  bool is_cut = text.size > LONGEST_SHOWN;
  add_up_to(&shown, text, is_cut ? CUT_TO : text.size, "");
  if (is_cut) builder_format(&shown, "… (%zu bytes in all)", text.size);
  fputs(builder_text(&shown).bytes, out);
  free(shown.bytes);
}

void printable_write_wrapped(FILE *out, struct text text, int indent) {
  size_t column = (size_t)indent;
  for (size_t start = 0, end = 0; start < text.size; start = ++end) {
    while (end < text.size && text.bytes[end] != ' ') end++;
    if (start > 0 && column + 1 + (end - start) > LINE_WIDTH) {
      fprintf(out, "\n%*s", indent, "");
      column = (size_t)indent;
    } else if (start > 0) {
      fputc(' ', out);
      column++;
    }
    printable_write(out, (struct text){text.bytes + start, end - start});
    column += end - start;
  }
  fputc('\n', out);
}
