#include "tools/dunlin/views/short_name.h"

#include <stdlib.h>

#include "tools/dunlin/support/printable.h"

enum { PARTS_KEPT = 2 };

static void add_word(struct builder *line, struct text word) {
  size_t dots = 0, at = 0;
  for (size_t i = 0; i < word.size && word.bytes[i] != '('; i++) dots += word.bytes[i] == '.';
  for (; dots >= PARTS_KEPT; dots--) {
    size_t start = at, size = word.bytes[at] != '.';
    while ((word.bytes[start + size] & 0xc0) == 0x80) size++;
    at = (size_t)((const char *)memchr(word.bytes + at, '.', word.size - at) - word.bytes) + 1;
    builder_add(line, (struct text){word.bytes + start, size});
    builder_add_string(line, ".");
  }
  builder_add(line, (struct text){word.bytes + at, word.size - at});
}

void short_name_write(FILE *out, struct text names) {
  struct builder line = {0};
  for (size_t start = 0, end = 0; start < names.size; start = end) {
    const char *space = memchr(names.bytes + start, ' ', names.size - start);
    end = space != NULL ? (size_t)(space - names.bytes) + 1 : names.size;
    add_word(&line, (struct text){names.bytes + start, end - start});
  }
  printable_write(out, builder_text(&line));
  free(line.bytes);
}
