// The spans that the samples of one segment may name: those recorded in it and in the segments on
// either side, and the far ones of the survey. It slides along with a visit of the recording.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_WINDOW_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_WINDOW_H

#include "tools/dunlin/query/span_survey.h"

enum { WINDOW_SEGMENTS = 3 };

// Set the first four, and zero the rest.
struct span_window {
  struct span_survey *survey;
  const struct recording *recording;
  // NULL, or is given each span that overlaps the range once, after the last of its samples.
  void (*retire)(void *state, const struct kept_span *span);
  void *state;

  uint64_t orphans;  // samples whose span is not in the recording

  bool has_entered;
  size_t index, run_first, run_end;  // entries
  struct span_table tables[WINDOW_SEGMENTS];
  uint64_t retired_until_ns;
  const struct kept_span **chain;
  size_t chain_capacity;
};

// Call it with each segment, in the order of the recording's list. Rewinds the segment.
void span_window_enter(struct span_window *window, const struct segment_entry *entry,
                       struct segment *segment);

// The span and those around it, innermost first, as far as they were recorded.
struct span_chain {
  const struct kept_span *const *spans;  // until the next call
  size_t count;
};

struct span_chain span_window_chain(struct span_window *window, uint64_t id);

// Whether these spans have, between them, the trace and the labels that the query asks for.
bool span_window_finds_tags(const struct span_window *window, struct span_chain chain);

// Whether the query chooses a sample that names this span.
bool span_window_admits(struct span_window *window, uint64_t id);

// Retires the remaining spans, and releases the window.
void span_window_finish(struct span_window *window);

#endif
