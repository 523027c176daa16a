#include "agent/spans/tally.h"

_Static_assert(sizeof(struct tally_row) <= SPAN_BLOCK_SIZE, "a row fits its block");
_Static_assert((int)LOG_OCTAVES <= (int)TALLY_LISTS, "a key has room for the octave");

// The row moves to the front of its list, where tally_count looks.
struct tally_row *tally_row_for(struct span_tally *tally, uint32_t key) {
  uint32_t *list = &tally->lists[key % TALLY_LISTS], *link = list;
  struct tally_row *row = span_block_at(*link);
  while (*link && row->key != key) row = span_block_at(*(link = &row->next));
  if (*link) {
    *link = row->next;
  } else if (!(row = span_block_take())) {
    return NULL;
  }
  row->key = key;
  row->next = *list;
  *list = metered_pool_offset(&span_store.blocks, row);
  return row;
}

void tally_break_up(struct span_tally *tally, void (*take)(void *context, struct tally_row *row),
                    void *context) {
  for (int i = 0; i < TALLY_LISTS; i++) {
    for (uint32_t next = tally->lists[i]; next;) {
      struct tally_row *row = span_block_at(next);
      next = row->next;
      take(context, row);
    }
  }
  span_block_give(tally);
}
