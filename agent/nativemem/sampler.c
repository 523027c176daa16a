#include "agent/nativemem/sampler.h"

#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "agent/alloc/weight.h"
#include "agent/os/clock.h"

struct sampler sampler;

#define EACH_LANE \
  for (struct lane *lane = sampler.lanes; lane < sampler.lanes + (1 << LANE_BITS); lane++)

static uint64_t scramble(uint64_t number) {
  return XXH3_64bits(&number, sizeof number);
}

uint64_t sampler_draw(struct lane *lane, uint64_t interval) {
  uint64_t random = scramble(atomic_fetch_add_explicit(&lane->random, 1, memory_order_relaxed));
  if (interval > INTERVAL_EXACT) {
    atomic_store_explicit(&lane->distance, (int64_t)weight_distance(interval, &random),
                          memory_order_relaxed);
  }
  return random;
}

// Each side writes its own word and then reads the other's, all sequentially consistent, so at
// least one sees the other. The load also acquires sampler_open's store.
struct tracker *sampler_enter(struct lane *lane) {
  if (!atomic_load_explicit(&sampler.tracker, memory_order_relaxed)) return NULL;
  atomic_fetch_add(&lane->inside, 1);
  struct tracker *tracker = atomic_load(&sampler.tracker);
  if (!tracker) sampler_leave(lane);
  return tracker;
}

void sampler_leave(struct lane *lane) {
  // Release: pairs with the load in sampler_close.
  atomic_fetch_sub_explicit(&lane->inside, 1, memory_order_release);
}

static void shut(void) {
  atomic_store(&sampler.interval, 0);
  atomic_store(&sampler.tracker, NULL);
}

void sampler_open(struct tracker *tracker) {
  static bool is_seeded;
  if (!is_seeded) {
    is_seeded = true;
    uint64_t seed = (uint64_t)clock_now();
    EACH_LANE atomic_store_explicit(&lane->random, scramble(seed++), memory_order_relaxed);
    pthread_atfork(NULL, NULL, shut);
  }
  atomic_store(&sampler.tracker, tracker);
}

void sampler_set_interval(uint64_t interval) {
  if (interval == sampler_interval()) return;
  EACH_LANE sampler_draw(lane, interval);
  atomic_store(&sampler.interval, interval);
}

bool sampler_close(int64_t deadline) {
  shut();
  EACH_LANE {
    while (atomic_load(&lane->inside)) {
      if (clock_now() > deadline) return false;
      clock_sleep(200 * MICROSECOND);
    }
  }
  return true;
}
