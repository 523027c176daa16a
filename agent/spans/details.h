// A span's labels and trace, which any thread may set while another ends it or reads them.
//
// Invariant: an editor is counted in the slot's state, so the slot is not used again under it. A
// trace is read whole or not at all. Of two traces that are set at once, one holds.
// Progress: every call ends in a bounded number of steps. Callers: any thread inside a visit.
#ifndef DUNLIN_AGENT_SPANS_DETAILS_H
#define DUNLIN_AGENT_SPANS_DETAILS_H

#include "agent/spans/slot.h"

struct span_details {
  uint16_t labels[SPAN_LABELS];  // the unused are 0, and come last
  uint64_t id_in_trace;
  char trace[SPAN_TRACE_BYTES + 1];
};

void details_set_trace(uint64_t span, struct text trace, uint64_t id_in_trace);
void details_add_label(uint64_t span, uint32_t label, bool (*share_key)(uint32_t, uint32_t));

// For the collector.
struct span_details details_of(struct span_slot *slot);

#endif
