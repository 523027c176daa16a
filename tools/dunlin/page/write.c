// The viewer's HTML is fixed, and all else is in base64, so no name can become markup.
#include <stdlib.h>

#include "tools/dunlin/page/encode.h"
#include "tools/dunlin/page/fit.h"
#include "tools/dunlin/page/gzip.h"
#include "tools/dunlin/support/base64.h"

// From tools/viewer/bundle.mjs.
extern const char viewer_html[], served_viewer_html[];

static size_t base64_size(size_t size) {
  return (size + 2) / 3 * 4;
}

static void write_element(FILE *out, const char *id, struct builder packed) {
  fprintf(out, "<script type=\"application/octet-stream\" id=\"%s\">", id);
  struct builder encoded = {0};
  base64_encode(&encoded, (struct text){packed.bytes, packed.size});
  fputs(builder_text(&encoded).bytes, out);
  free(encoded.bytes);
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
