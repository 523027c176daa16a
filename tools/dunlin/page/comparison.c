// The page of `dunlin diff`.
#include <stdlib.h>

#include "tools/dunlin/page/content.h"

enum { COMPARED_VALUES = 4 };

static void copy_stacks(struct web_page *page, struct sheet *sheet, const struct tree *tree,
                        const struct symbols *symbols) {
  uint32_t *frames = allocate(symbols->count, sizeof *frames);
  uint32_t *nodes = allocate(tree->count, sizeof *nodes);
  for (size_t id = 1; id < symbols->count; id++) {
    frames[id] = symbols_add(&page->frames, &symbols->items[id]);
  }
  uint32_t thread = threads_find(&page->threads, text_of("all"), text_of(""));
  for (size_t id = TREE_ROOT + 1; id < tree->count; id++) {
    const struct node *node = &tree->nodes[id];
    if (node->symbol == 0) continue;  // the one group of ungrouped stacks
    nodes[id] = sheet_child(sheet, nodes[node->parent], frames[node->symbol]);
    if (values_any(node->self))
      sheet_add(sheet, (struct cell_key){nodes[id], thread, 0}, node->self);
  }
  free(nodes);
  free(frames);
}

static json_t *describe_side(const struct page_side *side) {
  return json_pack("{so sf sf sf}", "name", json_from_text(text_of(side->name)), "scale",
                   side->scale, "squareUnit", side->square_unit, "slack", side->slack);
}

void page_write_comparison(FILE *out, const struct page_comparison *comparison) {
  const struct query *query = comparison->query;
  struct web_page *page = page_create(query, (struct range){0}, usual_page_limits);
  struct layer *layer = &page->layers[kind_of(query->event)];
  page->is_comparison = layer->is_recorded = true;
  layer->stacks.value_count = COMPARED_VALUES;
  copy_stacks(page, &layer->stacks, comparison->tree, comparison->symbols);
  struct builder title = {0};
  builder_format(&title, "%s → %s", comparison->before.name, comparison->after.name);
  json_object_update_new(
      page->head,
      json_pack("{so s{ss ss} s{so so ss sf}}", "title", json_from_text(builder_text(&title)),
                "first", "event", query->event->name, "level", level_names[query->level],
                "comparison", "before", describe_side(&comparison->before), "after",
                describe_side(&comparison->after), "per", comparison->per, "deviations",
                comparison->deviations));
  for (size_t i = 0; i < json_array_size(comparison->notes); i++) {
    page_add_note(page->notes, json_to_text(json_array_get(comparison->notes, i)));
  }
  page_write(out, page);
  free(title.bytes);
  page_free(page);
}
