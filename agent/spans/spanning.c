#include "agent/spans/spanning.h"

#include "agent/calls/stamps.h"
#include "agent/spans/details.h"
#include "agent/spans/nest.h"
#include "agent/spans/slowest.h"
#include "agent/spans/tally.h"

// A bare token holds the low bits of the session, the name, and the low bits of its start.
enum { BARE_START_BITS = 46, BARE_SESSION_SHIFT = BARE_START_BITS + SPAN_NAME_BITS };
enum { BARE_SESSIONS = 1 << (61 - BARE_SESSION_SHIFT) };
static const uint64_t BARE_STARTS = UINT64_C(1) << BARE_START_BITS;

uint32_t (*spanning_tid_of)(struct span_own *own);

RARE struct span_nest *make_nest(struct span_own *own) {
  uint32_t offset = span_store_take(&span_store.nests);
  if (!offset) return NULL;
  struct span_nest *nest = metered_pool_at(&span_store.nests, offset);
  memset(&nest->tid, 0, sizeof *nest - offsetof(struct span_nest, tid));
  nest->tid = spanning_tid_of(own);
  nest->owner = ~(uint64_t)nest->tid;
  POKE(nest->home, __builtin_thread_pointer());
  // Release: pairs with the acquire in nest_of.
  atomic_store_explicit(&own->nest, nest, memory_order_release);
  return nest;
}

RARE struct span_tally *make_tally(struct span_own *own) {
  struct span_tally *tally = span_block_take();
  if (tally) light_put(&own->visit, tally);
  if (span_store.setting.on_activity) span_store.setting.on_activity(own);
  return tally;
}

HOT struct span_tally *tally_of(struct span_own *own) {
  struct span_tally *tally = light_object(&own->visit);
  return LIKELY(tally) ? tally : make_tally(own);
}

// Opens a visit, which the caller closes whatever this gives. NULL when it can do nothing.
HOT struct span_nest *open_nest(struct span_own *own) {
  light_open(&own->visit);
  if (UNLIKELY(!span_session())) return NULL;
  struct span_nest *nest = PEEK(own->nest);
  return LIKELY(nest) ? nest : make_nest(own);
}

// The JVM tells of mounts only some time after the first call's span on a virtual thread.
HOT struct span_nest *visit(struct spanner who) {
  struct span_nest *nest = open_nest(who.own);
  if (nest && UNLIKELY(nest->virtual_thread != who.virtual_thread)) {
    nest_switch(nest, who.virtual_thread);
  }
  return nest;
}

HOT uint64_t leave(struct spanner who, uint64_t result) {
  light_close(&who.own->visit);
  return result;
}

HOT uint64_t start(struct span_nest *nest, uint32_t offset, uint32_t name, enum span_kind kind,
                   uint64_t parent) {
  struct span_slot *slot = slot_at(offset);
  uint32_t state = slot_fill(slot, nest->tid, name, kind, parent);
  uint64_t span = handle_of(offset, state);
  SHOW(slot->start, stamps_now());
  SHOW(slot->state, state);
  nest_push(nest, span);
  return span;
}

HOT void keep_if_wanted(struct span_nest *nest, struct span_slot *slot, uint64_t state,
                        uint64_t ns) {
  if (state & SLOT_NUMBERED) state = slot_settle_id(slot, state, PEEK(slot->start) + (int64_t)ns);
  bool needs_collector = state_needs_collector(state);
  if (needs_collector || slowest_may_want(PEEK(slot->name), ns)) {
    SHOW(slot->duration, (int64_t)ns);
    SHOW(slot->tid, nest->tid);
    nest->has_left_slots = true;
    if (needs_collector) {
      slot_give_to_collector(slot);
      return;
    }
    slot_link_parent(slot, false);
    if (!(slot = slowest_offer(slot))) return;
  }
  if (PEEK(slot->state) & SLOT_DETAILED) slot_clear_details(slot);
  nest_keep_slot(nest, slot_offset(slot));
}

HOT void count(struct span_own *own, uint32_t name, uint64_t ns) {
  struct span_tally *tally = tally_of(own);
  if (LIKELY(tally)) {
    tally_count(tally, name, ns);
  } else {
    span_count_loss(LOST_SPANS);
  }
}

// Another core's counter may be a little behind.
void spanning_finish(struct span_own *own, struct span_slot *slot, uint64_t state, int64_t ns) {
  uint64_t length = ns > 0 ? (uint64_t)ns : 0;
  count(own, PEEK(slot->name), length);
  keep_if_wanted(PEEK(own->nest), slot, state, length);
}

// The stamp is taken once no more samples can fall in the span.
static void end(struct span_own *own, uint64_t span) {
  uint64_t state = span_close(span);
  struct span_slot *slot = slot_of(span);
  if (state) spanning_finish(own, slot, state, stamps_now() - PEEK(slot->start));
}

void span_give_up(uint64_t span, int64_t least_ns) {
  uint64_t state = span_close(span);
  if (!state) return;
  span_count_loss(LOST_SPANS);
  struct span_slot *slot = slot_of(span);
  if (state_needs_collector(state)) {
    SHOW(slot->duration, least_ns);
    POKE(slot->is_cut_short, true);
    slot_give_to_collector(slot);
  } else {
    slot_free(slot);
  }
}

// As against one that it has adopted.
static bool is_own_call(struct span_nest *nest, uint64_t span) {
  struct span_slot *slot = slot_of(span);
  return SEE(slot->kind) == SPAN_OF_METHOD && SEE(slot->owner) == nest->owner && span_is_open(span);
}

// Counts from 1, and is 0 when the thread is not in it.
static uint32_t depth_of(struct span_nest *nest, uint64_t span) {
  uint32_t depth = PEEK(nest->depth);
  while (depth && PEEK(nest->spans[depth - 1]) != span) depth--;
  return depth;
}

// From now on it ends with a locked exchange, so other threads may change its state.
static void share_call(struct span_nest *nest, uint64_t span) {
  struct span_slot *slot = slot_of(span);
  if (PEEK(slot->state) & SLOT_DETAILED || !is_own_call(nest, span)) return;
  uint32_t depth = depth_of(nest, span);
  nest_note_ancestors(nest, depth ? depth - 1 : 0, slot);
  // Release: pairs with SEE in span_around.
  atomic_fetch_or_explicit(&slot->state, SLOT_DETAILED, memory_order_release);
}

// Gives the innermost span, whose handle leads to all the others.
static uint64_t share_spans(struct span_nest *nest) {
  uint64_t top = nest_tidy(nest);
  for (uint32_t i = 0; i < PEEK(nest->depth); i++) share_call(nest, PEEK(nest->spans[i]));
  return top;
}

uint64_t spanning_begin(struct spanner who, uint32_t name) {
  struct span_nest *nest = visit(who);
  uint32_t offset = nest ? nest_take_slot(nest) : 0;
  if (UNLIKELY(!offset)) {
    if (span_session()) span_count_loss(LOST_SPANS);
    return leave(who, 0);
  }
  tally_of(who.own);
  uint64_t parent = share_spans(nest);
  SHOW(slot_at(offset)->place, 0);
  nest_note_ancestors(nest, parent ? PEEK(nest->depth) - 1 : 0, slot_at(offset));
  return leave(who, start(nest, offset, name, SPAN_OF_API, parent));
}

void spanning_end(struct spanner who, uint64_t span) {
  struct span_nest *nest = visit(who);
  if (nest && span_is_of_this_run(span) && SEE(slot_of(span)->kind) == SPAN_OF_API) {
    if (UNLIKELY(nest->is_cut) && nest_top(nest) == span) {
      uint64_t around = span_around(span);
      if (around && span_is_open(span)) nest_become(nest, around);
    }
    end(who.own, span);
    nest_tidy(nest);
  }
  leave(who, 0);
}

uint64_t spanning_current(struct spanner who) {
  struct span_nest *nest = visit(who);
  return leave(who, nest ? share_spans(nest) : 0);
}

// Going back to one of its own keeps the entries below, even across a span that has ended.
static bool pop_to(struct span_nest *nest, uint64_t span) {
  uint32_t depth = depth_of(nest, span);
  if (depth) SHOW(nest->depth, depth);
  return depth != 0;
}

static uint64_t move_to(struct spanner who, uint64_t span, bool only_if_open) {
  struct span_nest *nest = visit(who);
  if (!nest) return leave(who, 0);
  uint64_t earlier = share_spans(nest);
  bool is_open = span_is_of_this_run(span) && span_is_open(span);
  if (only_if_open && !is_open) return leave(who, earlier);
  if (!pop_to(nest, span)) nest_become(nest, is_open ? span : 0);
  if (nest_tidy(nest)) tally_of(who.own);
  return leave(who, earlier);
}

uint64_t spanning_join(struct spanner who, uint64_t span) {
  return move_to(who, span, true);
}

uint64_t spanning_adopt(struct spanner who, uint64_t span) {
  return move_to(who, span, false);
}

void spanning_set_trace(struct span_own *own, uint64_t span, struct text trace,
                        uint64_t id_in_trace) {
  light_open(&own->visit);
  if (span_session() && span_is_of_this_run(span)) details_set_trace(span, trace, id_in_trace);
  light_close(&own->visit);
}

void spanning_add_label(struct span_own *own, uint64_t span, uint32_t label,
                        bool (*share_key)(uint32_t, uint32_t)) {
  light_open(&own->visit);
  if (span_session() && span_is_of_this_run(span)) details_add_label(span, label, share_key);
  light_close(&own->visit);
}

HOT bool lies_far_below(uint64_t span, uintptr_t place) {
  uintptr_t its_place = SEE(slot_of(span)->place);
  return its_place + SURELY_SHALLOWER < place && its_place;
}

// A stack overflow can keep a call's exit from being seen, and there may be no span around it whose
// own exit would tell. Gives the top.
static uint64_t drop_calls_below(struct span_nest *nest, uintptr_t place) {
  uint64_t top = nest_tidy(nest);
  for (; lies_far_below(top, place) && is_own_call(nest, top); top = nest_tidy(nest)) {
    span_give_up(top, 0);
  }
  return top;
}

RARE uint64_t enter_without_slot(uint32_t name, uint64_t cargo) {
  if (cargo) {
    span_count_loss(LOST_SPANS);
    return cargo;
  }
  return TOKEN_OF_SPAN | TOKEN_BARE |
         (uint64_t)(span_store.last_session % BARE_SESSIONS) << BARE_SESSION_SHIFT |
         (uint64_t)name << BARE_START_BITS | (uint64_t)stamps_now() % BARE_STARTS;
}

// The application's spans may never end, so a call gets a place if one of them is first or last.
static bool is_too_deep(struct span_nest *nest) {
  return PEEK(nest->depth) == SPAN_DEPTH && PEEK(slot_of(nest_top(nest))->kind) != SPAN_OF_API &&
         PEEK(slot_of(PEEK(nest->spans[0]))->kind) != SPAN_OF_API;
}

uint64_t spanning_enter(struct spanner who, uint32_t name, uint64_t cargo, uintptr_t place) {
  struct span_nest *nest = visit(who);
  if (UNLIKELY(!nest)) {
    if (span_session()) span_count_loss(LOST_SPANS);
    return leave(who, cargo);
  }
  tally_of(who.own);
  if (who.virtual_thread) place = VIRTUAL_PLACE;
  uint64_t parent = drop_calls_below(nest, place);
  uint32_t offset = UNLIKELY(is_too_deep(nest)) ? 0 : nest_take_slot(nest);
  if (UNLIKELY(!offset)) return leave(who, enter_without_slot(name, cargo));
  struct span_slot *slot = slot_at(offset);
  SHOW(slot->owner, nest->owner);
  SHOW(slot->cargo, cargo);
  SHOW(slot->place, place);
  uint64_t flags = cargo ? TOKEN_OF_SPAN | TOKEN_WITH_CARGO : TOKEN_OF_SPAN;
  return leave(who, flags | start(nest, offset, name, SPAN_OF_METHOD, parent));
}

RARE void end_bare(struct span_own *own, struct span_nest *nest, uint64_t token) {
  if ((token >> BARE_SESSION_SHIFT) % BARE_SESSIONS != span_store.last_session % BARE_SESSIONS)
    return;
  int64_t now = stamps_now();
  uint64_t ns = ((uint64_t)now - token) % BARE_STARTS;
  if (ns > BARE_STARTS - BARE_STARTS / 1024) ns = 0;  // another core's counter is a little behind
  uint32_t name = (uint32_t)(token >> BARE_START_BITS) % (1U << SPAN_NAME_BITS);
  count(own, name, ns);
  uint32_t offset = slowest_may_want(name, ns) ? nest_take_slot(nest) : 0;
  if (!offset) return;
  struct span_slot *slot = slot_at(offset);
  uint32_t state = slot_fill(slot, nest->tid, name, SPAN_OF_METHOD, nest_tidy(nest));
  SHOW(slot->start, now - (int64_t)ns);
  SHOW(slot->state, state - SLOT_OPEN);
  keep_if_wanted(nest, slot, state, ns);
}

// Of a call that is still open, or else 0.
static uint64_t span_in(uint64_t token) {
  uint64_t span = token & ~(TOKEN_OF_SPAN | TOKEN_WITH_CARGO);
  return span_is_of_this_run(span) && span_is_open(span) ? span : 0;
}

static uint64_t cargo_of(uint64_t token, uint64_t span) {
  return token_has_cargo(token) ? SEE(slot_of(span)->cargo) : 0;
}

// Deals with the calls inside `span` whose exits were missed. They ended just now if an exception
// has arrived, and else at a time that nobody knows. False when the thread is not in `span`.
static bool end_calls_inside(struct span_own *own, struct span_nest *nest, uint64_t span,
                             bool with_exception) {
  uint32_t inside = depth_of(nest, span);
  for (uint32_t depth = PEEK(nest->depth); inside && depth > inside; depth--) {
    uint64_t call = PEEK(nest->spans[depth - 1]);
    if (!is_own_call(nest, call)) continue;
    if (with_exception) {
      end(own, call);
    } else {
      span_give_up(call, 0);
    }
  }
  return inside != 0;
}

// The application's spans inside it stay open, but the thread is no longer in them.
static void step_out_of(struct span_own *own, struct span_nest *nest, uint64_t span,
                        bool with_exception) {
  if (end_calls_inside(own, nest, span, with_exception) && !nest->is_cut) {
    pop_to(nest, span);
    SHOW(nest->depth, PEEK(nest->depth) - 1);
  } else {
    nest_become(nest, span_around(span));
  }
}

static uint64_t end_call(struct span_own *own, struct span_nest *nest, uint64_t token,
                         bool with_exception) {
  if (token & TOKEN_BARE) end_bare(own, nest, token);
  uint64_t span = span_in(token);
  if (!span) return 0;
  uint64_t cargo = cargo_of(token, span);
  step_out_of(own, nest, span, with_exception);
  end(own, span);
  return cargo;
}

uint64_t spanning_exit(struct spanner who, uint64_t token) {
  struct span_nest *nest = visit(who);
  return leave(who, nest ? end_call(who.own, nest, token, false) : 0);
}

uint64_t spanning_thrown(struct spanner who, uint64_t token) {
  struct span_nest *nest = visit(who);
  return leave(who, nest ? end_call(who.own, nest, token, true) : 0);
}

// No probe sees what `super(…)` throws, and the thread must not stay in the span then.
uint64_t spanning_delegating(struct spanner who, uint64_t token) {
  struct span_nest *nest = visit(who);
  uint64_t span = nest ? span_in(token) : 0;
  if (!span) return leave(who, 0);
  uint64_t cargo = cargo_of(token, span);
  share_call(nest, span);
  step_out_of(who.own, nest, span, false);
  SHOW(slot_of(span)->kind, SPAN_SET_ASIDE);
  return leave(who, cargo);
}

uint64_t spanning_resumed(struct spanner who, uint64_t token) {
  struct span_nest *nest = visit(who);
  uint64_t span = nest ? span_in(token) : 0;
  if (!span) return leave(who, 0);
  struct span_slot *slot = slot_of(span);
  uint64_t cargo = cargo_of(token, span);
  uint16_t kind = SPAN_SET_ASIDE;
  // The collector may give up a span that is set aside, and then its slot goes to another.
  if (SEE(slot->kind) == kind && span_is_open(span) &&
      atomic_compare_exchange_strong(&slot->kind, &kind, SPAN_OF_METHOD)) {
    nest_become(nest, span);
  } else {
    end_calls_inside(who.own, nest, span, true);
    nest_tidy(nest);
  }
  return leave(who, span_is_open(span) ? cargo : 0);
}

int64_t spanning_switch(struct spanner who) {
  struct span_nest *nest = open_nest(who.own);
  bool is_news = nest && nest->virtual_thread != who.virtual_thread;
  int64_t left_at = is_news ? nest_switch(nest, who.virtual_thread) : 0;
  if (left_at) tally_of(who.own);
  leave(who, 0);
  return left_at;
}

void span_own_forget(struct span_own *own) {
  struct span_nest *nest = atomic_exchange_explicit(&own->nest, NULL, memory_order_acquire);
  if (!nest) return;
  for (uint32_t depth = PEEK(nest->depth); depth && !nest->virtual_thread; depth--) {
    uint64_t span = PEEK(nest->spans[depth - 1]);
    if (is_own_call(nest, span)) span_give_up(span, 0);
  }
  SHOW(nest->depth, 0);
  while (nest->free_slot) metered_pool_give(&span_store.slots, nest_take_slot(nest));
  metered_pool_give(&span_store.nests, metered_pool_offset(&span_store.nests, nest));
}
