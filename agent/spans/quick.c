// Neither makes a call but as its last step, so they save few registers.
#include "agent/spans/quick.h"

#include "agent/calls/stamps.h"
#include "agent/spans/exchange_x86_64.h"
#include "agent/spans/nest.h"
#include "agent/spans/slowest.h"
#include "agent/spans/tally.h"

RARE uint64_t enter_in_full(struct spanner who, uint32_t name, uintptr_t place) {
  light_close(&who.own->visit);
  return spanning_enter(who, name, 0, place);
}

RARE void exit_in_full(struct spanner who, uint64_t token) {
  light_close(&who.own->visit);
  spanning_exit(who, token);
}

RARE void finish_in_full(struct span_own *own, struct span_slot *slot, int64_t ns) {
  spanning_finish(own, slot, PEEK(slot->state), ns);
  light_close(&own->visit);
}

// Opens a visit. A thread that has a tally has a nest.
HOT bool is_ready(struct spanner who, struct span_tally **tally, struct span_nest **nest) {
  light_open(&who.own->visit);
  if (UNLIKELY(!span_session())) return false;
  *tally = light_object(&who.own->visit);
  *nest = PEEK(who.own->nest);
  return LIKELY(*tally && (*nest)->virtual_thread == who.virtual_thread);
}

HOT int64_t stamp(bool from_cycles) {
  return from_cycles ? stamps_from_cycles() : stamps.clock();
}

// A call's span is open for as long as it is in its thread's nest, unless its exit was missed. The
// application's spans have no place.
HOT bool is_surely_running(uint64_t span, uintptr_t place) {
  uintptr_t its_place = PEEK(slot_of(span)->place);
  return LIKELY(its_place + SURELY_SHALLOWER >= place) || (!its_place && span_is_open(span));
}

HOT uint64_t enter(struct spanner who, uint32_t name, uintptr_t place, bool from_cycles) {
  struct span_tally *tally;
  struct span_nest *nest;
  if (!is_ready(who, &tally, &nest)) return enter_in_full(who, name, place);
  if (who.virtual_thread) place = VIRTUAL_PLACE;
  uint32_t depth = PEEK(nest->depth), offset = nest->free_slot;
  uint64_t parent = depth ? PEEK(nest->spans[depth - 1]) : 0;
  if (UNLIKELY(!offset || depth == SPAN_DEPTH || (depth && !is_surely_running(parent, place)))) {
    return enter_in_full(who, name, place);
  }

  struct span_slot *slot = slot_at(offset);
  nest->free_slot = slot->next;
  SHOW(slot->place, place);
  nest->free_count--;
  SHOW(slot->owner, nest->owner);
  uint32_t state = slot_fill(slot, nest->tid, name, SPAN_OF_METHOD, parent);
  SHOW(slot->start, stamp(from_cycles));
  SHOW(slot->state, state);
  uint64_t span = handle_of(offset, state);
  SHOW(nest->spans[depth], span);
  SHOW(nest->depth, depth + 1);
  light_close(&who.own->visit);
  return TOKEN_OF_SPAN | span;
}

HOT void leave(struct spanner who, uint64_t token, bool from_cycles) {
  struct span_tally *tally;
  struct span_nest *nest;
  uint64_t span = token - TOKEN_OF_SPAN;
  uint64_t plain = (uint32_t)span;
  if (!is_ready(who, &tally, &nest) || UNLIKELY(nest_top(nest) != span || nest->is_cut) ||
      UNLIKELY(!exchange_on_this_core(&slot_of(span)->state, plain, plain - SLOT_OPEN))) {
    exit_in_full(who, token);
    return;
  }

  struct span_slot *slot = slot_of(span);
  SHOW(nest->depth, PEEK(nest->depth) - 1);
  uint64_t ns = (uint64_t)(stamp(from_cycles) - PEEK(slot->start));
  uint32_t name = PEEK(slot->name), bucket = log_bucket_of(ns), key = tally_key(name, bucket);
  struct tally_row *row = tally_first_row(tally, key);
  if (UNLIKELY(slowest_may_want(name, ns) || row->key != key ||
               nest->free_count == SLOTS_AT_HAND)) {
    finish_in_full(who.own, slot, (int64_t)ns);
    return;
  }
  tally_row_count(row, bucket, ns);
  slot->next = nest->free_slot;
  nest->free_slot = handle_offset(span);
  nest->free_count++;
  light_close(&who.own->visit);
}

RARE uint64_t enter_by_clock(struct spanner who, uint32_t name, uintptr_t place) {
  return enter(who, name, place, false);
}

RARE void leave_by_clock(struct spanner who, uint64_t token) {
  leave(who, token, false);
}

uint64_t quick_span_enter(struct spanner who, uint32_t name, uintptr_t place) {
  return LIKELY(stamps.scale) ? enter(who, name, place, true) : enter_by_clock(who, name, place);
}

void quick_span_exit(struct spanner who, uint64_t token) {
  if (LIKELY(stamps.scale)) {
    leave(who, token, true);
  } else {
    leave_by_clock(who, token);
  }
}
