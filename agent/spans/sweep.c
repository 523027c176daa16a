#include "agent/spans/sweep.h"

#include <sys/param.h>

#include "agent/calls/stamps.h"
#include "agent/os/clock.h"
#include "agent/spans/slowest.h"
#include "agent/spans/spanning.h"

// An open span is written at this age, and then at ever longer intervals.
static const int64_t LONG_SPAN = SECOND;
static const int64_t LONGEST_SILENCE = 30 * SECOND;
// When slots run short, the application may have forgotten a span of this age.
static const int64_t SUSPECT_AGE = 5 * SECOND;
// Thousands of connections may each wait in a span of their own.
enum { MOST_NEW_LONG_SPANS = 256 };

struct pass {
  const struct sweep *sweep;
  int64_t now;
  size_t open, new_long_spans;
  int64_t oldest;  // the age of the oldest that could be given up
};

#define EACH_SLOT(offset)                                                            \
  for (uint32_t offset = SPAN_BLOCK_SIZE, end = metered_pool_end(&span_store.slots); \
       (offset) < end; (offset) += SPAN_BLOCK_SIZE)

// For a span that has ended.
static void number(struct span_slot *slot) {
  uint64_t id = atomic_fetch_add_explicit(&span_store.last_id, 1, memory_order_relaxed) + 1;
  // Release: pairs with SEE, so that span_id_in finds `last_id` at least this high.
  atomic_fetch_or_explicit(&slot->state, id << 32 | SLOT_NUMBERED, memory_order_release);
}

// All are numbered first, as one may be another's parent.
static void take_slowest(void) {
  uint32_t first = slowest_collect();
  for (uint32_t at = first; at; at = slot_at(at)->next) number(slot_at(at));
  for (uint32_t at = first; at; at = slot_at(at)->next) slot_give_to_collector(slot_at(at));
}

static struct span_note *note_of(struct span_slot *slot, uint64_t state) {
  if (slot->note.life != state_life(state)) {
    slot->note = (struct span_note){.life = state_life(state)};
  }
  return &slot->note;
}

static struct span_record record_of(struct span_slot *slot, uint64_t state) {
  struct span_record record = {
      .id = span_id_in(state),
      .parent = slot_parent_id(slot, state),
      .start = SEE(slot->start),
      .tid = SEE(slot->tid),
      .name = SEE(slot->name),
      .note = note_of(slot, state),
  };
  if (state & SLOT_DETAILED) record.details = details_of(slot);
  return record;
}

static void write_finished(const struct sweep *sweep, struct span_slot *slot) {
  if (!(PEEK(slot->state) & SLOT_NUMBERED)) number(slot);
  struct span_record record = record_of(slot, PEEK(slot->state));
  record.duration = PEEK(slot->duration);
  record.is_open = PEEK(slot->is_cut_short);
  sweep->write(sweep->context, &record);
  slot->note.life = 0;
  slot_free(slot);
}

static void write_open(struct pass *pass, struct span_slot *slot, uint64_t span) {
  span_number_from_afar(span);
  uint64_t state = SEE(slot->state);
  struct span_record record = record_of(slot, state);
  race_window();
  if (!(state & SLOT_NUMBERED) || !span_is_open(span)) return;
  record.duration = MAX(pass->now - record.start, 0);
  record.is_open = true;
  pass->sweep->write(pass->sweep->context, &record);
  record.note->generation = pass->sweep->generation;
  record.note->due_age = record.duration + MIN(record.duration / 2, LONGEST_SILENCE);
}

static bool is_due(struct pass *pass, struct span_slot *slot, uint64_t state, int64_t age) {
  if (pass->sweep->is_last) return true;
  if (age < LONG_SPAN) return false;
  if (!(state & SLOT_NUMBERED)) return pass->new_long_spans++ < MOST_NEW_LONG_SPANS;
  struct span_note *note = note_of(slot, state);
  return age >= note->due_age || note->generation != pass->sweep->generation;
}

static void look_at_open(struct pass *pass, uint32_t offset, uint64_t state) {
  struct span_slot *slot = slot_at(offset);
  uint64_t span = handle_of(offset, state);
  int64_t age = pass->now - SEE(slot->start);
  enum span_kind kind = SEE(slot->kind);
  if (kind != SPAN_OF_METHOD) pass->oldest = MAX(pass->oldest, age);
  if (kind != SPAN_SET_ASIDE) {
    pass->open++;
    if (is_due(pass, slot, state, age)) write_open(pass, slot, span);
  } else if (pass->sweep->is_last) {
    span_give_up(span, 0);
  }
}

static void write_if_finished(const struct sweep *sweep, struct span_slot *slot) {
  uint64_t state = SEE(slot->state);
  if (state & SLOT_FINISHED && !(state & SLOT_EDITORS)) write_finished(sweep, slot);
}

static bool is_over(size_t eighths) {
  return pool_in_use(span_store.slots.pool) * 8 > metered_pool_reach(&span_store.slots) * eighths;
}

static void give_up_older_than(struct pass *pass, int64_t limit) {
  EACH_SLOT(offset) {
    struct span_slot *slot = slot_at(offset);
    uint64_t state = SEE(slot->state);
    int64_t age = pass->now - SEE(slot->start);
    enum span_kind kind = SEE(slot->kind);
    if (!(state & SLOT_OPEN) || kind == SPAN_OF_METHOD || age < limit) continue;
    span_give_up(handle_of(offset, state), kind == SPAN_OF_API ? age : 0);
    write_if_finished(pass->sweep, slot);
  }
}

size_t sweep_spans(const struct sweep *sweep) {
  if (sweep->takes_slowest) take_slowest();
  struct pass pass = {.sweep = sweep, .now = stamps_now()};
  EACH_SLOT(offset) {
    uint64_t state = SEE(slot_at(offset)->state);
    if (state & SLOT_OPEN) look_at_open(&pass, offset, state);
    write_if_finished(sweep, slot_at(offset));
  }
  if (pass.oldest >= SUSPECT_AGE && is_over(7)) {
    give_up_older_than(&pass, MAX(SUSPECT_AGE, pass.oldest / 2));
  }
  if (sweep->takes_slowest) parking_tidy(&span_store.parking, span_is_open);
  metered_pool_rewind(&span_store.slots);
  metered_pool_rewind(&span_store.nests);
  metered_pool_rewind(&span_store.blocks);
  return pass.open;
}

void sweep_give_up_all(int64_t last_seen) {
  EACH_SLOT(offset) {
    struct span_slot *slot = slot_at(offset);
    uint64_t state = SEE(slot->state);
    int64_t age = SEE(slot->kind) == SPAN_SET_ASIDE ? 0 : last_seen - SEE(slot->start);
    if (state & SLOT_OPEN) span_give_up(handle_of(offset, state), MAX(age, 0));
  }
}

bool sweep_is_due(void) {
  return is_over(4);
}
