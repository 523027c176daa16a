// A tree of frames, and the self amounts of its nodes for each thread and bucket of time.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_SHEET_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_SHEET_H

#include "tools/dunlin/query/tree.h"

enum { BUCKET_BITS = 12, THREAD_BITS = 20 };

struct sheet_node {
  uint32_t parent;  // less than the node's own id
  uint32_t frame;   // a symbol
  float inlining;   // how many more of its samples had the frame inlined than not
};

struct cell_key {
  uint32_t node;
  uint32_t thread : THREAD_BITS;
  uint32_t bucket : BUCKET_BITS;
};

// Values wrap around, so that a level's can be taken away again.
struct sheet {
  struct sheet_node *nodes;  // from TREE_ROOT
  size_t node_count, node_capacity;
  struct id_map children;

  int value_count;
  uint32_t step;  // each cell's bucket is a multiple of this power of two
  struct cell_key *keys;
  uint64_t *values;  // `value_count` for each key
  size_t cell_count, key_capacity, value_capacity;
  struct id_map places;
};

struct sheet sheet_create(int value_count);
void sheet_release(struct sheet *sheet);

// Finds or adds.
uint32_t sheet_child(struct sheet *sheet, uint32_t parent, uint32_t frame);

void sheet_add(struct sheet *sheet, struct cell_key key, const uint64_t *values);

static inline const uint64_t *sheet_values(const struct sheet *sheet, size_t cell) {
  return &sheet->values[cell * (size_t)sheet->value_count];
}

bool sheet_cell_is_empty(const struct sheet *sheet, size_t cell);

// Gives the cells new nodes and threads, from tables that may be NULL, and the present step. Cells
// that meet are added up, and empty ones go.
void sheet_move_cells(struct sheet *sheet, const uint32_t *nodes, const uint32_t *threads);

#endif
