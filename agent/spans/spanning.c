#include "agent/spans/spanning.h"

#include "agent/calls/stamps.h"
#include "agent/spans/details.h"
#include "agent/spans/nest.h"
#include "agent/spans/slowest.h"
#include "agent/spans/tally.h"

// A token is a handle with TOKEN. A call that is too deep, or finds no slot, gets a bare one, which
// holds all that its count needs: the low bits of the session, the name, and those of its start.
static const uint64_t TOKEN = UINT64_C(1) << 63;
static const uint64_t BARE = UINT64_C(1) << 62;
enum { BARE_START_BITS = 46, BARE_SESSION_SHIFT = BARE_START_BITS + SPAN_NAME_BITS };
enum { BARE_SESSIONS = 1 << (62 - BARE_SESSION_SHIFT) };
static const uint64_t BARE_STARTS = UINT64_C(1) << BARE_START_BITS;

// No frame shrinks by this much when it is compiled.
enum { SURELY_SHALLOWER = 64 << 10 };

uint32_t (*spanning_tid_of)(struct span_own *own);

RARE struct span_nest *make_nest(struct span_own *own) {
  uint32_t offset = span_store_take(&span_store.nests);
  if (!offset) return NULL;
  struct span_nest *nest = metered_pool_at(&span_store.nests, offset);
  memset(&nest->tid, 0, sizeof *nest - offsetof(struct span_nest, tid));
  nest->tid = spanning_tid_of(own);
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

// The JVM tells of mounts only some time after the first span on a virtual thread.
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

HOT uint64_t since(int64_t start, int64_t now) {
  return LIKELY(now > start) ? (uint64_t)(now - start) : 0;
}

// Gives the state of a span that is to begin there.
HOT uint32_t fill(struct span_slot *slot, const struct span_nest *nest, uint32_t name,
                  enum span_kind kind, uint64_t parent) {
  SHOW(slot->parent, parent);
  SHOW(slot->tid, nest->tid);
  SHOW(slot->name, (uint16_t)name);
  SHOW(slot->kind, (uint16_t)kind);
  return state_life(PEEK(slot->state)) + SLOT_ONE_GENERATION;
}

HOT uint64_t start(struct span_nest *nest, uint32_t offset, uint32_t name, enum span_kind kind,
                   uint64_t parent) {
  struct span_slot *slot = slot_at(offset);
  uint32_t state = fill(slot, nest, name, kind, parent);
  uint64_t span = handle_of(offset, state);
  SHOW(slot->start, stamps_now());
  SHOW(slot->state, state);
  nest_push(nest, span);
  return span;
}

RARE void keep_if_wanted(struct span_nest *nest, struct span_slot *slot, uint64_t state,
                         uint64_t ns) {
  state = slot_settle_id(slot, state, PEEK(slot->start) + (int64_t)ns);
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

// The stamp is taken once no more samples can fall in the span.
HOT void end(struct span_own *own, struct span_nest *nest, uint64_t span) {
  struct span_slot *slot = slot_of(span);
  uint64_t state = (uint32_t)span;
  // Acquire and release: as for every exchange of a state.
  bool is_plain = atomic_compare_exchange_strong_explicit(
      &slot->state, &state, state - SLOT_OPEN, memory_order_acq_rel, memory_order_relaxed);
  if (UNLIKELY(!is_plain) && !(state = span_close(span))) return;
  uint64_t ns = since(PEEK(slot->start), stamps_now());
  uint32_t name = PEEK(slot->name);
  count(own, name, ns);
  if (LIKELY(is_plain && !slowest_may_want(name, ns))) {
    nest_keep_slot(nest, handle_offset(span));
  } else {
    keep_if_wanted(nest, slot, state, ns);
  }
}

RARE void end_out_of_line(struct span_own *own, struct span_nest *nest, uint64_t span) {
  end(own, nest, span);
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

uint64_t spanning_begin(struct spanner who, uint32_t name) {
  struct span_nest *nest = visit(who);
  uint32_t offset = nest ? nest_take_slot(nest) : 0;
  if (UNLIKELY(!offset)) {
    if (span_session()) span_count_loss(LOST_SPANS);
    return leave(who, 0);
  }
  tally_of(who.own);
  SHOW(slot_at(offset)->place, 0);
  return leave(who, start(nest, offset, name, SPAN_OF_API, nest_tidy(nest)));
}

void spanning_end(struct spanner who, uint64_t span) {
  struct span_nest *nest = visit(who);
  if (nest && span_is_of_this_run(span) && SEE(slot_of(span)->kind) == SPAN_OF_API) {
    if (UNLIKELY(nest->is_cut) && nest_top(nest) == span) {
      uint64_t parent = SEE(slot_of(span)->parent);
      if (span_is_open(span) && span_is_open(parent)) nest_become(nest, parent);
    }
    end(who.own, nest, span);
    nest_tidy(nest);
  }
  leave(who, 0);
}

uint64_t spanning_current(struct spanner who) {
  struct span_nest *nest = visit(who);
  return leave(who, nest ? nest_tidy(nest) : 0);
}

// Going back to one of its own keeps the entries below, even across a span that has ended.
static bool pop_to(struct span_nest *nest, uint64_t span) {
  for (uint32_t depth = PEEK(nest->depth); depth; depth--) {
    if (PEEK(nest->spans[depth - 1]) != span) continue;
    SHOW(nest->depth, depth);
    return true;
  }
  return false;
}

uint64_t spanning_adopt(struct spanner who, uint64_t span) {
  struct span_nest *nest = visit(who);
  if (!nest) return leave(who, 0);
  uint64_t earlier = nest_tidy(nest);
  if (!pop_to(nest, span)) nest_become(nest, span_is_of_this_run(span) ? span : 0);
  if (nest_tidy(nest)) tally_of(who.own);
  return leave(who, earlier);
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

// As against one that it has adopted.
static bool is_own_call(struct span_nest *nest, uint64_t span) {
  struct span_slot *slot = slot_of(span);
  return SEE(slot->kind) == SPAN_OF_METHOD && SEE(slot->owner) == nest_owner(nest) &&
         span_is_open(span);
}

HOT bool lies_far_below(uint64_t span, uintptr_t place) {
  uintptr_t its_place = SEE(slot_of(span)->place);
  return its_place + SURELY_SHALLOWER < place && its_place;
}

// A stack overflow can keep a call's exit from being seen, and there may be no span around it whose
// own exit would tell. Gives the top.
RARE uint64_t drop_calls_below(struct span_nest *nest, uintptr_t place) {
  uint64_t top = nest_tidy(nest);
  for (; lies_far_below(top, place) && is_own_call(nest, top); top = nest_tidy(nest)) {
    span_give_up(top, 0);
  }
  return top;
}

HOT uint64_t parent_for_call(struct span_nest *nest, uintptr_t place) {
  uint64_t top = nest_top(nest);
  if (!top) return 0;
  bool is_running = !lies_far_below(top, place) && span_is_open(top);
  return LIKELY(is_running) ? top : drop_calls_below(nest, place);
}

RARE uint64_t enter_without_slot(uint32_t name, uint64_t cargo) {
  if (cargo) {
    span_count_loss(LOST_SPANS);
    return cargo;
  }
  return TOKEN | BARE | (uint64_t)(span_store.last_session % BARE_SESSIONS) << BARE_SESSION_SHIFT |
         (uint64_t)name << BARE_START_BITS | (uint64_t)stamps_now() % BARE_STARTS;
}

uint64_t spanning_enter(struct spanner who, uint32_t name, uint64_t cargo, uintptr_t place) {
  struct span_nest *nest = visit(who);
  if (UNLIKELY(!nest)) {
    if (span_session()) span_count_loss(LOST_SPANS);
    return leave(who, cargo);
  }
  tally_of(who.own);
  if (who.virtual_thread) place = 0;
  uint64_t parent = parent_for_call(nest, place);
  // Spans that the application never ends must not keep every later call from having a slot.
  bool is_too_deep = PEEK(nest->depth) == SPAN_DEPTH && PEEK(slot_of(parent)->kind) != SPAN_OF_API;
  uint32_t offset = UNLIKELY(is_too_deep) ? 0 : nest_take_slot(nest);
  if (UNLIKELY(!offset)) return leave(who, enter_without_slot(name, cargo));
  struct span_slot *slot = slot_at(offset);
  SHOW(slot->owner, nest_owner(nest));
  SHOW(slot->cargo, cargo);
  SHOW(slot->place, place);
  return leave(who, TOKEN | start(nest, offset, name, SPAN_OF_METHOD, parent));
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
  uint32_t state = fill(slot, nest, name, SPAN_OF_METHOD, nest_tidy(nest));
  SHOW(slot->start, now - (int64_t)ns);
  SHOW(slot->state, state - SLOT_OPEN);
  keep_if_wanted(nest, slot, state, ns);
}

// Of a call that is still open, or else 0.
static uint64_t span_in(uint64_t token) {
  uint64_t span = token - TOKEN;
  return span_is_of_this_run(span) && span_is_open(span) ? span : 0;
}

// Deals with the calls inside `span` whose exits were missed. They ended just now if an exception
// has arrived, and else at a time that nobody knows. False when the thread is not in `span`.
static bool end_calls_inside(struct span_own *own, struct span_nest *nest, uint64_t span,
                             bool with_exception) {
  uint32_t inside = PEEK(nest->depth);
  while (inside && PEEK(nest->spans[inside - 1]) != span) inside--;
  for (uint32_t depth = PEEK(nest->depth); inside && depth > inside; depth--) {
    uint64_t call = PEEK(nest->spans[depth - 1]);
    if (!is_own_call(nest, call)) continue;
    if (with_exception) {
      end_out_of_line(own, nest, call);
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
    nest_become(nest, SEE(slot_of(span)->parent));
  }
}

RARE uint64_t exit_with_care(struct span_own *own, struct span_nest *nest, uint64_t token,
                             bool with_exception) {
  if (token & BARE) end_bare(own, nest, token);
  uint64_t span = span_in(token);
  if (!span) return 0;
  uint64_t cargo = PEEK(slot_of(span)->cargo);
  step_out_of(own, nest, span, with_exception);
  end_out_of_line(own, nest, span);
  return cargo;
}

uint64_t spanning_exit(struct spanner who, uint64_t token) {
  struct span_nest *nest = visit(who);
  if (UNLIKELY(!nest)) return leave(who, 0);
  uint64_t span = token - TOKEN;
  if (UNLIKELY(nest_top(nest) != span || nest->is_cut)) {
    return leave(who, exit_with_care(who.own, nest, token, false));
  }
  uint64_t cargo = PEEK(slot_of(span)->cargo);
  SHOW(nest->depth, PEEK(nest->depth) - 1);
  end(who.own, nest, span);
  return leave(who, cargo);
}

uint64_t spanning_thrown(struct spanner who, uint64_t token) {
  struct span_nest *nest = visit(who);
  return leave(who, nest ? exit_with_care(who.own, nest, token, true) : 0);
}

// No probe sees what `super(…)` throws, and the thread must not stay in the span then.
uint64_t spanning_delegating(struct spanner who, uint64_t token) {
  struct span_nest *nest = visit(who);
  uint64_t span = nest ? span_in(token) : 0;
  if (!span) return leave(who, 0);
  uint64_t cargo = PEEK(slot_of(span)->cargo);
  step_out_of(who.own, nest, span, false);
  SHOW(slot_of(span)->kind, SPAN_SET_ASIDE);
  return leave(who, cargo);
}

uint64_t spanning_resumed(struct spanner who, uint64_t token) {
  struct span_nest *nest = visit(who);
  uint64_t span = nest ? span_in(token) : 0;
  if (!span) return leave(who, 0);
  struct span_slot *slot = slot_of(span);
  uint64_t cargo = SEE(slot->cargo);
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
