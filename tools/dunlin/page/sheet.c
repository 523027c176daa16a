#include "tools/dunlin/page/sheet.h"

#include <stdlib.h>

#include "tools/dunlin/support/memory.h"

struct sheet sheet_create(int value_count) {
  struct sheet sheet = {.node_count = 1,
                        .children = map_create(),
                        .value_count = value_count,
                        .step = 1,
                        .places = map_create()};
  sheet.nodes = reserve(NULL, &sheet.node_capacity, 1, sizeof *sheet.nodes);
  sheet.nodes[TREE_ROOT] = (struct sheet_node){0};
  return sheet;
}

void sheet_release(struct sheet *sheet) {
  if (sheet->nodes == NULL) return;
  free(sheet->nodes);
  free(sheet->keys);
  free(sheet->values);
  id_map_release(&sheet->children);
  id_map_release(&sheet->places);
}

uint32_t sheet_child(struct sheet *sheet, uint32_t parent, uint32_t frame) {
  uint64_t key = (uint64_t)parent << 32 | frame;
  uint32_t id = id_map_get(&sheet->children, key);
  if (id != 0) return id;
  id = (uint32_t)sheet->node_count++;
  sheet->nodes = reserve(sheet->nodes, &sheet->node_capacity, id + 1, sizeof *sheet->nodes);
  sheet->nodes[id] = (struct sheet_node){parent, frame, 0};
  map_put(&sheet->children, key, id);
  return id;
}

void sheet_add(struct sheet *sheet, struct cell_key key, const uint64_t *values) {
  size_t width = (size_t)sheet->value_count;
  key.bucket &= ~(sheet->step - 1);
  uint64_t packed = (uint64_t)key.node << 32 | (uint64_t)key.thread << BUCKET_BITS | key.bucket;
  uint32_t place = id_map_get(&sheet->places, packed);
  if (place != 0) {
    for (size_t i = 0; i < width; i++) sheet->values[(place - 1) * width + i] += values[i];
    return;
  }
  size_t cell = sheet->cell_count++;
  sheet->keys = reserve(sheet->keys, &sheet->key_capacity, cell + 1, sizeof key);
  sheet->values = reserve(sheet->values, &sheet->value_capacity, cell + 1, width * sizeof *values);
  sheet->keys[cell] = key;
  memmove(&sheet->values[cell * width], values, width * sizeof *values);
  map_put(&sheet->places, packed, (uint32_t)cell + 1);
}

bool sheet_cell_is_empty(const struct sheet *sheet, size_t cell) {
  uint64_t any = 0;
  for (int i = 0; i < sheet->value_count; i++) any |= sheet_values(sheet, cell)[i];
  return any == 0;
}

// In place, since no cell moves further back and the arrays need not grow.
void sheet_move_cells(struct sheet *sheet, const uint32_t *nodes, const uint32_t *threads) {
  size_t count = sheet->cell_count;
  sheet->cell_count = 0;
  id_map_release(&sheet->places);
  for (size_t cell = 0; cell < count; cell++) {
    if (sheet_cell_is_empty(sheet, cell)) continue;
    struct cell_key key = sheet->keys[cell];
    if (nodes != NULL) key.node = nodes[key.node];
    if (threads != NULL) key.thread = threads[key.thread];
    sheet_add(sheet, key, sheet_values(sheet, cell));
  }
}
