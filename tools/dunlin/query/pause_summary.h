// How long the GC pauses of a range were, and which of them stand out. It has a fixed size.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_PAUSE_SUMMARY_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_PAUSE_SUMMARY_H

#include "tools/dunlin/query/latency.h"
#include "tools/dunlin/query/recording.h"

enum { LONGEST_PAUSES = 10, LATEST_PAUSES = 40 };

// Or several, if the agent could not tell them apart.
struct gc_pause {
  uint64_t run_id, number, count;
  uint64_t time_ns, ns;
};

// Start from zero. Both lists are in falling order, and their unused places have no number.
struct pause_summary {
  uint64_t rows;
  struct gc_pause longest[LONGEST_PAUSES];
  struct gc_pause latest[LATEST_PAUSES];
};

static inline struct gc_pause gc_pause_of(const struct segment *segment,
                                          const struct sample *sample) {
  return (struct gc_pause){segment->identity.run_id, sample->values[GC_NUMBER],
                           sample->values[GC_PAUSES], sample->time_ns, sample->values[GC_NS]};
}

// The lengths go to group and method 0. Rewinds the segment.
void pause_summary_add(struct pause_summary *summary, struct latencies *lengths,
                       struct segment *segment, const struct recording *recording);

bool pause_summary_has(const struct pause_summary *summary, const struct gc_pause *pause);

#endif
