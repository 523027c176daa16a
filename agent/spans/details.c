#include "agent/spans/details.h"

enum { ATTEMPTS = 16, TRACE_WORDS = SPAN_TRACE_BYTES / sizeof(uint64_t) };

static bool begin_editing(uint64_t span) {
  struct span_slot *slot = slot_of(span);
  uint64_t state = SEE(slot->state);
  for (int attempt = 0; state_is_open(state, span); attempt++) {
    if (attempt == ATTEMPTS || (state & SLOT_EDITORS) == SLOT_EDITORS) {
      span_count_loss(LOST_LABELS);
      break;
    }
    // Acquire: pairs with the release of the state that the span began with.
    if (atomic_compare_exchange_strong_explicit(&slot->state, &state,
                                                (state + SLOT_ONE_EDITOR) | SLOT_DETAILED,
                                                memory_order_acquire, memory_order_acquire)) {
      race_window();
      return true;
    }
  }
  return false;
}

static void end_editing(struct span_slot *slot) {
  // Release: pairs with the acquire of whoever ends or collects the span.
  atomic_fetch_sub_explicit(&slot->state, SLOT_ONE_EDITOR, memory_order_release);
}

void details_set_trace(uint64_t span, struct text trace, uint64_t id_in_trace) {
  uint64_t words[TRACE_WORDS] = {0};
  for (size_t i = 0; i < trace.size && i < SPAN_TRACE_BYTES; i++) {
    ((char *)words)[i] = trace.bytes[i] >= ' ' && trace.bytes[i] <= '~' ? trace.bytes[i] : '?';
  }
  if (!begin_editing(span)) return;
  struct span_slot *slot = slot_of(span);
  // Acquire: pairs with the release below.
  uint32_t version = atomic_fetch_or_explicit(&slot->trace_version, 1, memory_order_acquire);
  if (version % 2 == 0) {
    for (int i = 0; i < TRACE_WORDS; i++) SHOW(slot->trace[i], words[i]);
    race_window();
    SHOW(slot->id_in_trace, id_in_trace);
    SHOW(slot->trace_version, version + 2);
  }
  end_editing(slot);
}

// A place keeps its key for the span's life.
static bool put_label(struct span_slot *slot, uint16_t label,
                      bool (*share_key)(uint32_t, uint32_t)) {
  for (int i = 0; i < SPAN_LABELS; i++) {
    uint16_t seen = SEE(slot->labels[i]);
    // Release and acquire: a label's number comes with its text.
    if (!seen && atomic_compare_exchange_strong_explicit(
                     &slot->labels[i], &seen, label, memory_order_acq_rel, memory_order_acquire)) {
      return true;
    }
    if (!share_key(seen, label)) continue;
    SHOW(slot->labels[i], label);
    return true;
  }
  return false;
}

void details_add_label(uint64_t span, uint32_t label, bool (*share_key)(uint32_t, uint32_t)) {
  if (!begin_editing(span)) return;
  if (!put_label(slot_of(span), (uint16_t)label, share_key)) span_count_loss(LOST_LABELS);
  end_editing(slot_of(span));
}

struct span_details details_of(struct span_slot *slot) {
  struct span_details details = {0};
  for (int i = 0; i < SPAN_LABELS; i++) details.labels[i] = SEE(slot->labels[i]);
  uint64_t words[TRACE_WORDS];
  uint32_t version = SEE(slot->trace_version);
  for (int i = 0; i < TRACE_WORDS; i++) words[i] = SEE(slot->trace[i]);
  uint64_t id_in_trace = SEE(slot->id_in_trace);
  if (version % 2 == 0 && version == PEEK(slot->trace_version)) {
    memcpy(details.trace, words, strnlen((const char *)words, sizeof words));
    details.id_in_trace = id_in_trace;
  }
  return details;
}
