#include "tools/dunlin/page/encode.h"

#include <stdlib.h>

#include "tools/dunlin/page/frames.h"

struct encoder {
  const struct web_page *page;
  struct builder columns;
  struct frame_list frames;
  json_t *threads;
  uint32_t *thread_places;  // plus one
};

// The cells that are not empty, by node.
struct order {
  uint32_t *cells;
  size_t count;
};

static struct order order_cells(const struct sheet *sheet) {
  uint32_t *starts = allocate(sheet->node_count + 1, sizeof *starts);
  for (size_t cell = 0; cell < sheet->cell_count; cell++) {
    starts[sheet->keys[cell].node + 1] += !sheet_cell_is_empty(sheet, cell);
  }
  for (size_t node = 0; node < sheet->node_count; node++) starts[node + 1] += starts[node];
  struct order order = {allocate(sheet->cell_count, sizeof(uint32_t)), starts[sheet->node_count]};
  for (uint32_t cell = 0; cell < sheet->cell_count; cell++) {
    if (!sheet_cell_is_empty(sheet, cell)) order.cells[starts[sheet->keys[cell].node]++] = cell;
  }
  free(starts);
  return order;
}

static uint32_t place_thread(struct encoder *encoder, uint32_t id) {
  if (encoder->thread_places[id] == 0) {
    const struct symbol *thread = &encoder->page->threads.symbols.items[id];
    struct text name = id == OTHER_THREADS ? text_of("[other threads]") : thread->name;
    json_array_append_new(encoder->threads, json_pack("{so so}", "name", json_from_text(name),
                                                      "jvm", json_from_text(thread->descriptor)));
    encoder->thread_places[id] = (uint32_t)json_array_size(encoder->threads);
  }
  return encoder->thread_places[id] - 1;
}

enum key_part { KEY_NODE, KEY_FRAME, KEY_THREAD, KEY_PLAIN_THREAD, KEY_BUCKET };

static json_t *key_column(struct encoder *encoder, const struct sheet *sheet, struct order order,
                          enum key_part part) {
  struct column column =
      column_begin(&encoder->columns, part == KEY_THREAD ? COLUMN_IDS : COLUMN_RISING_IDS);
  for (size_t i = 0; i < order.count; i++) {
    struct cell_key key = sheet->keys[order.cells[i]];
    column_add(&column, part == KEY_NODE     ? key.node
                        : part == KEY_FRAME  ? frame_list_place(&encoder->frames,
                                                                sheet->nodes[key.node].frame, false)
                        : part == KEY_THREAD ? place_thread(encoder, key.thread)
                        : part == KEY_BUCKET ? (uint32_t)key.bucket
                                             : (uint32_t)key.thread);
  }
  return column_describe(&column);
}

static json_t *value_column(struct encoder *encoder, const struct sheet *sheet, struct order order,
                            int value) {
  struct column column = column_begin(&encoder->columns, COLUMN_AMOUNTS);
  for (size_t i = 0; i < order.count; i++)
    column_add(&column, sheet_values(sheet, order.cells[i])[value]);
  return column_describe(&column);
}

static json_t *describe_tree(struct encoder *encoder, const struct sheet *sheet) {
  struct column parents = column_begin(&encoder->columns, COLUMN_RISING_IDS);
  for (size_t id = 0; id < sheet->node_count; id++) column_add(&parents, sheet->nodes[id].parent);
  struct column frames = column_begin(&encoder->columns, COLUMN_IDS);
  column_add(&frames, 0);
  for (const struct sheet_node *node = sheet->nodes + 1; node < sheet->nodes + sheet->node_count;
       node++) {
    column_add(&frames, frame_list_place(&encoder->frames, node->frame, node->inlining > 0));
  }
  return json_pack("{so so}", "parent", column_describe(&parents), "frame",
                   column_describe(&frames));
}

static json_t *describe_lengths(struct encoder *encoder, const struct sheet *sheet) {
  struct order order = order_cells(sheet);
  json_t *lengths = json_pack("{si}", "step", (int)sheet->step);
  json_object_set_new(lengths, "frame", key_column(encoder, sheet, order, KEY_FRAME));
  json_object_set_new(lengths, "bucket", key_column(encoder, sheet, order, KEY_BUCKET));
  json_object_set_new(lengths, "bin", key_column(encoder, sheet, order, KEY_PLAIN_THREAD));
  json_object_set_new(lengths, "count", value_column(encoder, sheet, order, 0));
  free(order.cells);
  return lengths;
}

static json_t *describe_value(const struct query *query, int value, bool is_level) {
  const struct value_type *type = query_value_type(query, value);
  const char *unit = type->format == human_bytes      ? "bytes"
                     : type->format == human_duration ? "ns"
                                                      : "count";
  return json_pack("{ss ss ss ss sb}", "name", type->name, "heading", type->heading, "unit", unit,
                   "noun", type->noun != NULL ? type->noun : "", "isLevel", is_level);
}

// NULL for one that the page does not have.
static json_t *describe_column(const struct web_page *page, const struct query *query, int value) {
  static const char *const sides[] = {"before", "after", "before-squares", "after-squares"};
  if (page->is_comparison) {
    json_t *type = describe_value(query, query->value, false);
    json_object_set_new(type, "name", json_string(sides[value]));
    return type;
  }
  if (!query_has_value(query, value)) return NULL;
  bool has_levels = page->has_time && query_levels(query) != NULL;
  return describe_value(query, value, has_levels && value >= first_level_value(query->event));
}

static json_t *describe_event(struct encoder *encoder, const struct layer *layer,
                              bool of_requests) {
  const struct sheet *sheet = of_requests ? &layer->of_requests : &layer->stacks;
  const struct event *event = layer->query.event;
  struct order order = order_cells(sheet);
  json_t *types = json_array(), *values = json_array(), *cells = json_object();
  int first = encoder->page->is_comparison ? 1 : 0;  // the second side
  for (int value = 0; value < sheet->value_count; value++) {
    json_t *type = describe_column(encoder->page, &layer->query, value);
    if (type == NULL) continue;
    if (value == layer->query.value && !encoder->page->is_comparison)
      first = (int)json_array_size(types);
    json_array_append_new(types, type);
    json_array_append_new(values, value_column(encoder, sheet, order, value));
  }
  json_object_set_new(cells, "values", values);
  json_object_set_new(cells, "node", key_column(encoder, sheet, order, KEY_NODE));
  json_object_set_new(
      cells, "thread",
      key_column(encoder, sheet, order, of_requests ? KEY_PLAIN_THREAD : KEY_THREAD));
  json_object_set_new(cells, "bucket", key_column(encoder, sheet, order, KEY_BUCKET));
  free(order.cells);
  json_t *tree = describe_tree(encoder, sheet);
  bool has_lengths =
      encoder->page->has_time && (event == &events[EVENT_TIME] || event == &events[EVENT_SPAN]);
  return json_pack("{ss ss so si so so so?}", "name", event->name, "title",
                   layer->query.has_unknown_unit ? "Stacks" : event->title, "values", types,
                   "firstValue", first, "tree", tree, "cells", cells, "histograms",
                   has_lengths ? describe_lengths(encoder, &layer->lengths) : NULL);
}

static json_t *describe_events(struct encoder *encoder, bool of_requests) {
  json_t *all = json_array();
  for (const struct event *const *event = named_events; *event != NULL; event++) {
    enum event_kind kind = kind_of(*event);
    const struct layer *layer = &encoder->page->layers[kind];
    if (!layer->is_recorded || event_is_of_process(kind)) continue;
    if (kind == EVENT_SPAN && encoder->page->has_time) continue;
    if (of_requests && layer->of_requests.cell_count == 0) continue;
    json_array_append_new(all, describe_event(encoder, layer, of_requests));
  }
  return all;
}

static json_t *describe_requests(struct encoder *encoder) {
  const struct layer *spans = &encoder->page->layers[EVENT_SPAN];
  json_t *studied = json_object_get(encoder->page->head, "requests");
  if (!spans->is_recorded || json_is_null(studied)) return json_null();
  json_t *requests = json_copy(studied);
  json_object_set_new(requests, "spans", describe_event(encoder, spans, false));
  json_object_set_new(requests, "stacks", describe_events(encoder, true));
  return requests;
}

static void add_time(struct encoder *encoder, json_t *head) {
  const struct web_page *page = encoder->page;
  bool is_recorded[EVENT_KIND_COUNT];
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
    is_recorded[kind] = page->layers[kind].is_recorded;
  json_object_set_new(head, "time", timeline_describe_time(&page->timeline, page->step));
  json_object_set_new(head, "timeline",
                      timeline_describe_series(&page->timeline, is_recorded, &encoder->columns));
}

static int append(const char *bytes, size_t size, void *builder) {
  builder_add(builder, (struct text){bytes, size});
  return 0;
}

struct builder page_encode(const struct web_page *page, json_t *notes) {
  struct encoder encoder = {
      page, .frames = frame_list_create(&page->frames), .threads = json_array(),
      .thread_places = allocate(page->threads.symbols.count, sizeof(uint32_t))};
  json_t *head = json_copy(page->head);
  // The root has frame 0, which is then there on an empty page too.
  frame_list_place(&encoder.frames, page->folded, false);
  json_object_set(head, "notes", notes);
  json_object_set_new(head, "events", describe_events(&encoder, false));
  json_object_set_new(head, "requests", describe_requests(&encoder));
  if (page->has_time) add_time(&encoder, head);
  json_object_set_new(head, "threads", encoder.threads);
  json_object_set_new(head, "frames", frame_list_finish(&encoder.frames, &encoder.columns));
  struct builder data = {0};
  json_dump_callback(head, append, &data, JSON_COMPACT);
  builder_add_string(&data, "\n");
  builder_add(&data, (struct text){encoder.columns.bytes, encoder.columns.size});
  json_decref(head);
  free(encoder.columns.bytes);
  free(encoder.thread_places);
  return data;
}
