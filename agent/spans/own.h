// What spans keep in a thread's record.
#ifndef DUNLIN_AGENT_SPANS_OWN_H
#define DUNLIN_AGENT_SPANS_OWN_H

#include "lockfree/light_handover.h"

// All zero at first, and between runs.
struct span_own {
  struct light_slot visit;  // holds its struct span_tally
  _Atomic(struct span_nest *) nest;
};

#endif
