// The frames that a page's nodes use, numbered as they are first needed.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_FRAMES_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_FRAMES_H

#include "tools/dunlin/page/columns.h"
#include "tools/dunlin/query/symbols.h"

struct frame_list {
  const struct symbols *symbols;
  uint32_t *places;  // plus one, for each symbol and then its inlined form
  uint32_t *used;    // indexes of `places`
  size_t count;
};

struct frame_list frame_list_create(const struct symbols *symbols);
uint32_t frame_list_place(struct frame_list *list, uint32_t symbol, bool is_inlined);

// Releases the list.
json_t *frame_list_finish(struct frame_list *list, struct builder *columns);

#endif
