#include "tools/dunlin/page/content.h"

#include <ctype.h>
#include <stdlib.h>

// With the viewer, that stays under 20 MB. The viewer adds up all cells for each change of view.
const struct page_limits usual_page_limits = {
    .bytes = 19000000, .nodes = 800000, .cells = 1500000, .threads = 2000};

struct web_page *page_create(const struct query *query, struct range range,
                             struct page_limits limits) {
  struct web_page *page = allocate(1, sizeof *page);
  page->limits = limits;
  page->frames = symbols_create();
  page->folded = page_frame(page, text_of("[folded]"), FRAME_MARK);
  page->threads = threads_create();
  page->timeline = timeline_create(range);
  page->step = 1;
  page->notes = json_array();
  page->head = json_pack("{ss ss ss sn sn sn sn sn sn}", "title", "", "source", "", "selectors", "",
                         "time", "timeline", "info", "requests", "leaks", "comparison");
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    struct layer *layer = &page->layers[kind];
    layer->query = *query;
    layer->query.event = &events[kind];
    if (query->event != &events[kind]) {
      layer->query.value = 0;
      layer->query.value_name = NULL;
    }
    // The viewer rolls methods up by itself.
    layer->query.level = LEVEL_METHOD;
    layer->query.wants_libraries = true;
    layer->query.splits_overloads = query_is_exact_time(&layer->query);
    layer->stacks = sheet_create(query_value_count(&layer->query));
    layer->of_requests = sheet_create(event_amount_count(kind));
    layer->lengths = sheet_create(1);
  }
  return page;
}

uint32_t page_frame(struct web_page *page, struct text name, enum frame_kind kind) {
  return symbols_add(&page->frames, &(struct symbol){name, name.size, .kind = kind});
}

void page_add_note(json_t *notes, struct text note) {
  if (note.size == 0) return;
  struct builder sentence = {0};
  builder_add(&sentence, note);
  sentence.bytes[0] = (char)toupper((unsigned char)sentence.bytes[0]);
  if (note.bytes[note.size - 1] != '.') builder_add_string(&sentence, ".");
  json_array_append_new(notes, json_from_text(builder_text(&sentence)));
  free(sentence.bytes);
}

void page_free(struct web_page *page) {
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    sheet_release(&page->layers[kind].stacks);
    sheet_release(&page->layers[kind].lengths);
    sheet_release(&page->layers[kind].of_requests);
  }
  symbols_release(&page->frames);
  threads_release(&page->threads);
  timeline_release(&page->timeline);
  json_decref(page->head);
  json_decref(page->notes);
  free(page);
}
