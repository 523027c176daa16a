// Turns the threads' tallies into the recording's histograms. For the background thread.
#ifndef DUNLIN_AGENT_SPANS_HISTOGRAMS_H
#define DUNLIN_AGENT_SPANS_HISTOGRAMS_H

#include "agent/profile/model.h"
#include "agent/spans/tally.h"
#include "agent/threads/thread.h"

// Takes a tally of a thread that still has its nest. A thread that has not ended must keep its
// record until histograms_write.
void histograms_add(struct thread *thread, struct span_tally *tally, bool has_ended);

// While there is one, it gets each histogram in place of the recording. `name` is the span's.
extern void (*histograms_diversion)(uint32_t name, const struct histogram *histogram, uint64_t ns);

// Writes all that was added. Gives how many spans that was.
uint64_t histograms_write(int64_t now);

#endif
