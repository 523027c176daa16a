#include "agent/spans/nest.h"

#include "agent/calls/stamps.h"

_Static_assert(sizeof(struct span_nest) <= SPAN_BLOCK_SIZE, "a nest fits its block");

// How many entries reach up to the innermost open one among the first `depth`.
static uint32_t open_depth(struct span_nest *nest, uint32_t depth) {
  while (depth && !span_is_open(SEE(nest->spans[depth - 1]))) depth--;
  return depth;
}

uint64_t nest_innermost(struct span_nest *nest) {
  for (uint32_t depth = SEE(nest->depth); depth; depth--) {
    uint64_t span = SEE(nest->spans[depth - 1]);
    if (span_is_open(span)) return span;
  }
  return 0;
}

uint64_t nest_sample(struct span_nest *nest) {
  uint64_t span = nest_innermost(nest);
  return PEEK(nest->home) == __builtin_thread_pointer() ? span_number(span)
                                                        : span_number_from_afar(span);
}

int64_t nest_outermost_start(struct span_nest *nest) {
  for (uint32_t i = 0, depth = SEE(nest->depth); i < depth; i++) {
    uint64_t span = SEE(nest->spans[i]);
    int64_t start = SEE(slot_of(span)->start);
    if (span_is_open(span)) return start;
  }
  return 0;
}

uint64_t nest_tidy(struct span_nest *nest) {
  SHOW(nest->depth, open_depth(nest, PEEK(nest->depth)));
  return nest_top(nest);
}

void nest_become(struct span_nest *nest, uint64_t span) {
  uint64_t chain[SPAN_DEPTH];
  uint32_t count = 0;
  while (span && count < SPAN_DEPTH) {
    uint64_t around = span_around(span);
    if (!span_is_open(span)) break;
    chain[count++] = span;
    span = around;
  }
  nest->is_cut = span && count == SPAN_DEPTH;
  SHOW(nest->depth, 0);
  while (count > 0) nest_push(nest, chain[--count]);
}

void nest_note_ancestors(struct span_nest *nest, uint32_t depth, struct span_slot *slot) {
  uint64_t found[SLOT_ANCESTORS] = {0};
  for (int count = 0; (depth = open_depth(nest, depth)); depth--) {
    found[count] = PEEK(nest->spans[depth - 1]);
    count += count < SLOT_ANCESTORS - 1;
  }
  for (int i = 0; i < SLOT_ANCESTORS; i++) SHOW(slot->ancestors[i], found[i]);
}

void nest_make_room(struct span_nest *nest) {
  for (int i = 1; i < SPAN_DEPTH; i++) SHOW(nest->spans[i - 1], PEEK(nest->spans[i]));
  SHOW(nest->depth, SPAN_DEPTH - 1);
  nest->is_cut = true;
}

static void put_away(struct span_nest *nest) {
  struct parked parked = {.span = nest_tidy(nest)};
  uint32_t outer = parked.span ? open_depth(nest, PEEK(nest->depth) - 1) : 0;
  if (outer) parked.outer = PEEK(nest->spans[outer - 1]);
  if (!nest->virtual_thread) {
    nest->carriers_own = parked;
  } else if (parked.span) {
    parked.since = stamps_now();
    if (!parking_put(&span_store.parking, nest->virtual_thread, parked)) {
      span_count_loss(LOST_MOVES);
    }
  }
}

int64_t nest_switch(struct span_nest *nest, uint64_t virtual_thread) {
  put_away(nest);
  nest->virtual_thread = virtual_thread;
  nest->owner = virtual_thread ? virtual_thread : ~(uint64_t)nest->tid;
  struct parked parked =
      virtual_thread ? parking_take(&span_store.parking, virtual_thread) : nest->carriers_own;
  nest_become(nest, parked.span && span_is_open(parked.span) ? parked.span : parked.outer);
  return PEEK(nest->depth) ? parked.since : 0;
}
