// Streams the chosen samples of a recording as the Flight Recorder's events, a chunk or more for
// each segment.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_EVENTS_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_EVENTS_H

#include "tools/dunlin/query/inquiry.h"

struct jfr_outcome {
  enum status status;
  bool has_samples;         // other than pauses that nobody asked for
  bool is_skewed;           // samples that count alike were taken at different intervals
  bool lacks_exact_counts;  // since requests were chosen
  uint64_t orphans;
};

// `kinds` has a bit for each event_kind. The inquiry's first profile has the survey of its spans.
struct jfr_outcome jfr_write_events(FILE *out, struct inquiry *inquiry, unsigned kinds);

#endif
