// The viewer, with every event in one page.
#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/page/page.h"

// A page is made straight from the recording, and is none of the inquiry's profiles.
static struct web_page *loaded;

// Pauses and stalls are in the timeline.
static enum status accept_any(const struct query *query) {
  (void)query;
  return STATUS_DONE;
}

static bool load(struct inquiry *inquiry) {
  loaded = page_load(inquiry, usual_page_limits);
  return loaded != NULL;
}

static enum status write_html(FILE *out, struct inquiry *inquiry) {
  (void)inquiry;
  page_write(out, loaded);
  page_free(loaded);
  return STATUS_DONE;
}

const struct format html_format = {
    .name = "html",
    .file_patterns = {"*.html", "*.htm"},
    .check = accept_any,
    .load = load,
    .stream = write_html,
};
