// The viewer, with every event in one page.
#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/page/page.h"

// A page is made straight from the recording, and is none of the inquiry's profiles.
static struct page *loaded;

static bool load(struct inquiry *inquiry) {
  loaded = page_load(inquiry, usual_page_limits);
  return loaded != NULL;
}

static void write_html(FILE *out, const struct inquiry *inquiry) {
  (void)inquiry;
  page_write(out, loaded);
  page_free(loaded);
}

const struct format html_format = {
    .name = "html",
    .file_patterns = {"*.html", "*.htm"},
    .load = load,
    .write = write_html,
};
