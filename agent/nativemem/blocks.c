#include "agent/nativemem/blocks.h"

#include <sys/param.h>

#include "agent/alloc/weight.h"
#include "agent/nativemem/residency.h"
#include "agent/os/clock.h"

enum { SIZE_BITS = 38, RATE_BITS = 8, LARGE_BLOCK = 64 << 10 };

struct block {
  uint64_t size;
  uint32_t rate, site;
};

static uint64_t word_of(struct block block) {
  return ((uint64_t)(block.site + 1) << RATE_BITS | block.rate) << SIZE_BITS | block.size;
}

static struct block block_of(uint64_t word) {
  return (struct block){word & ((UINT64_C(1) << SIZE_BITS) - 1), (uint8_t)(word >> SIZE_BITS),
                        (uint32_t)(word >> (SIZE_BITS + RATE_BITS)) - 1};
}

uint64_t blocks_interval_of(uint32_t rate) {
  // In parts of 1024, rounded up.
  static const uint64_t STEPS[RATES_PER_DOUBLING] = {1024, 1218, 1449, 1723};
  return ((STEPS[rate % RATES_PER_DOUBLING] << rate / RATES_PER_DOUBLING) + 1023) / 1024;
}

uint32_t blocks_rate_for(uint64_t interval) {
  uint32_t rate = 0;
  while (rate < HIGHEST_RATE && blocks_interval_of(rate) < interval) rate++;
  return rate;
}

static uint64_t bytes_of(struct block block) {
  if (!block.rate || !block.size) return block.size;
  return weight_of(block.size, blocks_interval_of(block.rate), &(uint64_t){0}).bytes;
}

static void account(struct tracker *tracker, struct block block, int64_t sign) {
  int64_t bytes = (int64_t)bytes_of(block);
  int64_t parts = block.size ? bytes * BLOCK_PARTS / (int64_t)block.size : BLOCK_PARTS;
  tracker_add_live(call_sites_at(tracker->sites, block.site), sign * bytes, sign * parts);
}

// An empty block would never be sampled.
static bool survives(struct block block, uint64_t weight, uint64_t *random) {
  return !block.rate ||
         weight_thinned((struct site_totals){weight, 0}, bytes_of(block), random).bytes;
}

static size_t crowd(const struct tracker *tracker) {
  return block_table_capacity(tracker->blocks) / 4 * 3;
}

static uint32_t rate_now(struct tracker *tracker) {
  size_t rate = atomic_load_explicit(&tracker->least_rate, memory_order_relaxed);
  size_t count = block_table_count(tracker->blocks);
  if (count <= crowd(tracker)) return (uint32_t)rate;
  atomic_store_explicit(&tracker->has_thinned, true, memory_order_relaxed);
  tracker_wake_background(tracker);
  rate += (count - crowd(tracker)) * HIGHEST_RATE / (crowd(tracker) / 6);
  return (uint32_t)MIN(rate, HIGHEST_RATE);
}

void blocks_follow(struct tracker *tracker, uintptr_t address, uint64_t size, uint64_t weight,
                   struct call_site *site, uint64_t *random) {
  struct block block = {MIN(size, (UINT64_C(1) << SIZE_BITS) - 1), rate_now(tracker),
                        call_sites_number(tracker->sites, site)};
  if (!survives(block, weight, random)) {
    call_site_release(site);
    return;
  }
  account(tracker, block, 1);
  tracker_raise_peak(site);
  blocks_put_back(tracker, address, word_of(block));
}

uint64_t blocks_take(struct tracker *tracker, uintptr_t address) {
  return block_table_take(tracker->blocks, address);
}

void blocks_end(struct tracker *tracker, uint64_t word) {
  if (!word) return;
  account(tracker, block_of(word), -1);
  call_site_release(call_sites_at(tracker->sites, block_of(word).site));
}

void blocks_put_back(struct tracker *tracker, uintptr_t address, uint64_t word) {
  if (!word ||
      block_table_put(tracker->blocks, address, word, block_of(word).size >= LARGE_BLOCK)) {
    return;
  }
  tracker_count(tracker, TRACKER_LOST_BYTES, bytes_of(block_of(word)));
  blocks_end(tracker, word);
}

struct thinning {
  struct tracker *tracker;
  uint32_t rate;
  uint64_t random;
};

static uint64_t propose(void *context, uint64_t word) {
  struct thinning *thinning = context;
  struct block block = block_of(word);
  if (block.rate >= thinning->rate) return word;
  uint64_t weight = bytes_of(block);
  block.rate = thinning->rate;
  return survives(block, weight, &thinning->random) ? word_of(block) : 0;
}

static void commit(void *context, uint64_t from, uint64_t to) {
  struct tracker *tracker = ((struct thinning *)context)->tracker;
  if (to) {
    account(tracker, block_of(from), -1);
    account(tracker, block_of(to), 1);
  } else {
    blocks_end(tracker, from);
  }
}

void blocks_thin(struct tracker *tracker, uint32_t rate) {
  struct thinning thinning = {tracker, rate, (uint64_t)clock_now()};
  block_table_revise(tracker->blocks, &(struct block_revision){propose, commit, &thinning});
}

static bool measure(void *context, uintptr_t address, uint64_t word) {
  struct tracker *tracker = context;
  struct block block = block_of(word);
  if (block.size < LARGE_BLOCK) return false;
  double absent = (double)residency_of(address, address + block.size).absent_bytes;
  call_sites_at(tracker->sites, block.site)->absent_bytes +=
      (uint64_t)(absent / (double)block.size * (double)bytes_of(block));
  return true;
}

void blocks_measure(struct tracker *tracker) {
  block_table_visit_marked(tracker->blocks, measure, tracker);
}
