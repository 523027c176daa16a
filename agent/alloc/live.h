// The live heap: follows sampled objects until they are collected. Each is
// a level in the recording. For the background thread, unless it says otherwise.
//
// Invariant: an object that stands for less than the threshold is kept with a chance in proportion,
// and then stands for the threshold. So sums stay unbiased when a full table raises it.
// Progress: the callback's part is wait-free, and reads one word.
#ifndef DUNLIN_AGENT_ALLOC_LIVE_H
#define DUNLIN_AGENT_ALLOC_LIVE_H

#include "agent/alloc/tether.h"
#include "lockfree/quota.h"
#include "lockfree/site_table.h"

// False when there is no memory for it.
bool live_start(struct quota *spare);

// Forgets all objects. Their levels end, unless the recording has ended.
void live_stop(bool has_recording);

// These two are for the callback. What the object is to stand for, or nothing.
bool live_is_on(void);
struct site_totals live_admit(struct site_totals weight, uint64_t *random);

// Takes over the reference, even when it is off.
void live_add(tether reference, struct site_totals weight, uint32_t latest_pause, uint32_t thread,
              uint32_t context);

// Looks for what has been collected, and sets the counters.
void live_publish(void);

size_t live_memory(void);

#endif
