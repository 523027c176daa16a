// The viewer's HTML is fixed, and all else is in base64, so no name can become markup.
#include <stdlib.h>

#include "tools/dunlin/page/encode.h"
#include "tools/dunlin/page/fit.h"
#include "tools/dunlin/page/gzip.h"

// From tools/viewer/bundle.mjs.
extern const char viewer_html[], served_viewer_html[];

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

static void write_element(FILE *out, const char *id, struct builder packed) {
  fprintf(out, "<script type=\"application/octet-stream\" id=\"%s\">", id);
  write_base64(out, (const uint8_t *)packed.bytes, packed.size);
  fputs("</script>\n", out);
  free(packed.bytes);
}

void page_write_data(FILE *out, struct web_page *page) {
  struct builder packed = {0};
  json_t *notes = NULL;
  page_fit(page);
  for (bool is_done = false; !is_done;) {
    free(packed.bytes);
    json_decref(notes);
    notes = json_copy(page->notes);
    page_tell_losses(page, notes);
    struct builder data = page_encode(page, notes);
    packed = gzipped((struct text){data.bytes, data.size});
    free(data.bytes);
    double share = (double)page->limits.bytes / (double)base64_size(packed.size);
    // What is left compresses less well, so it aims lower.
    is_done = share >= 1 || !page_shrink(page, 0.9 * share);
  }
  // A comparison's own notes are said by its command.
  for (size_t i = page->is_comparison ? json_array_size(page->notes) : 0;
       i < json_array_size(notes); i++) {
    say("%s", json_string_value(json_array_get(notes, i)));
  }
  write_element(out, "dunlin-data", packed);
  json_decref(notes);
}

void page_write(FILE *out, struct web_page *page) {
  fputs(viewer_html, out);
  page_write_data(out, page);
}

void page_write_served_start(FILE *out, const json_t *served) {
  char *text = json_dumps(served, JSON_COMPACT);
  fputs(served_viewer_html, out);
  write_element(out, "dunlin-served", gzipped(text_of(text)));
  free(text);
}
