// The viewer's HTML is fixed, and all else is in base64, so no name can become markup.
#include <stdlib.h>
#include <zlib.h>

#include "tools/dunlin/page/encode.h"
#include "tools/dunlin/page/fit.h"

// From tools/viewer/bundle.mjs.
extern const char viewer_html[];

// Higher levels take three times as long, for a page that is a tenth smaller.
enum { COMPRESSION_LEVEL = 2, GZIP_WINDOW = 16 + MAX_WBITS, DEFAULT_MEMORY_LEVEL = 8 };

// Releases `data`.
static struct builder compressed(struct builder data) {
  z_stream gzip = {.next_in = (Bytef *)data.bytes, .avail_in = (uInt)data.size};
  if (deflateInit2(&gzip, COMPRESSION_LEVEL, Z_DEFLATED, GZIP_WINDOW, DEFAULT_MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    out_of_memory();
  }
  struct builder packed = {.capacity = deflateBound(&gzip, data.size)};
  packed.bytes = allocate(packed.capacity, 1);
  gzip.next_out = (Bytef *)packed.bytes;
  gzip.avail_out = (uInt)packed.capacity;
  deflate(&gzip, Z_FINISH);
  packed.size = gzip.total_out;
  deflateEnd(&gzip);
  free(data.bytes);
  return packed;
}

static size_t base64_size(size_t size) {
  return (size + 2) / 3 * 4;
}

static void write_base64(FILE *out, const uint8_t *bytes, size_t size) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t at = 0; at < size; at += 3) {
    uint32_t group = 0;
    for (size_t i = 0; i < 3; i++) group = group << 8 | (at + i < size ? bytes[at + i] : 0);
    for (size_t i = 0; i < 4; i++) {
      putc_unlocked(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
  }
}

void page_write(FILE *out, struct web_page *page) {
  struct builder packed = {0};
  json_t *notes = NULL;
  page_fit(page);
  for (bool is_done = false; !is_done;) {
    free(packed.bytes);
    json_decref(notes);
    notes = json_copy(page->notes);
    page_tell_losses(page, notes);
    packed = compressed(page_encode(page, notes));
    double share = (double)page->limits.bytes / (double)base64_size(packed.size);
    // What is left compresses less well, so it aims lower.
    is_done = share >= 1 || !page_shrink(page, 0.9 * share);
  }
  // A comparison's own notes are said by its command.
  for (size_t i = page->is_comparison ? json_array_size(page->notes) : 0;
       i < json_array_size(notes); i++) {
    say("%s", json_string_value(json_array_get(notes, i)));
  }
  fputs(viewer_html, out);
  fputs("<script type=\"application/octet-stream\" id=\"dunlin-data\">", out);
  write_base64(out, (const uint8_t *)packed.bytes, packed.size);
  fputs("</script>\n", out);
  json_decref(notes);
  free(packed.bytes);
}
