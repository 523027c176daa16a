// Follows blocks from their allocation until they are freed, and keeps their sites' live sizes.
//
// Each block is followed at a rate of its own: 0 for certain, else as if it had been sampled at an
// interval of 2^(rate/4) bytes. Its weight follows from its size and rate, so sums stay unbiased
// whatever rates are chosen. The table never fills, since the rate rises steeply once it is
// crowded. Progress and callers are those of block_table.h.
#ifndef DUNLIN_AGENT_NATIVEMEM_BLOCKS_H
#define DUNLIN_AGENT_NATIVEMEM_BLOCKS_H

#include "agent/nativemem/tracker.h"

enum { MOST_BLOCK_SITES = (1 << 18) - 1, RATES_PER_DOUBLING = 4, HIGHEST_RATE = 160 };

// The lowest rate whose interval is not shorter.
uint32_t blocks_rate_for(uint64_t interval);
uint64_t blocks_interval_of(uint32_t rate);

// For a block that was sampled with `weight` bytes. Takes over the caller's hold of the site.
void blocks_follow(struct tracker *tracker, uintptr_t address, uint64_t size, uint64_t weight,
                   struct call_site *site, uint64_t *random);

// Before the address can be handed out again. Gives 0, or a word for one of the next two.
uint64_t blocks_take(struct tracker *tracker, uintptr_t address);
void blocks_end(struct tracker *tracker, uint64_t word);
void blocks_put_back(struct tracker *tracker, uintptr_t address, uint64_t word);

// The rest is for the background thread.

// Brings the blocks of lower rates to this one, and drops those that would not have been followed.
void blocks_thin(struct tracker *tracker, uint32_t rate);

// Adds what is not resident of the large blocks to their sites' `absent_bytes`.
void blocks_measure(struct tracker *tracker);

#endif
