// How much spans may have of each thing.
#ifndef DUNLIN_AGENT_SPANS_LIMITS_H
#define DUNLIN_AGENT_SPANS_LIMITS_H

#include "agent/profile/model.h"

enum {
  SPAN_NAMES = 1024,        // from the API, in the life of the process
  SPAN_LABEL_PAIRS = 4096,  // likewise
  SPAN_METHODS = 4096,      // in one run
  SPAN_TEXT_BYTES = 128,    // of a name, a key or a value
  SPAN_LABELS = 8,          // on one span
  SPAN_DEPTH = 16,          // of methods' spans in one another
  SPAN_SLOWEST = 32,        // that are kept of one name in one second
};

// The name, or the label, that stands for all those past the limit.
enum { SPAN_OVERFLOW = 1 };

#endif
