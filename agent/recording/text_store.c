#include "agent/recording/text_store.h"

#include <utf8proc.h>

static const char REPLACEMENT[] = "\xef\xbf\xbd";
enum { REPLACEMENT_BYTES = sizeof REPLACEMENT - 1 };

struct stored_text text_store_add(struct buffer *store, struct text text) {
  char *start = buffer_extend(store, text.size * REPLACEMENT_BYTES + 1);
  if (!start) return (struct stored_text){0};
  char *next = start;
  for (size_t i = 0; i < text.size;) {
    utf8proc_int32_t character;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text.bytes + i,
                                             (utf8proc_ssize_t)(text.size - i), &character);
    next = size > 0 ? mempcpy(next, text.bytes + i, size)
                    : mempcpy(next, REPLACEMENT, REPLACEMENT_BYTES);
    i += size > 0 ? size : 1;
  }
  *next = '\0';
  store->size = next + 1 - (char *)store->data;
  return (struct stored_text){(uint32_t)store->size, (uint32_t)(next - start)};
}

struct text text_store_get(const struct buffer *store, struct stored_text text) {
  if (!text.end) return text_of("");
  return (struct text){(const char *)store->data + text.end - 1 - text.size, text.size};
}
