#include "agent/footprint/pace.h"

#include <sys/param.h>

#include "agent/os/clock.h"

// The time between readings, as a multiple of their cost.
enum { REST_WHEN_CLOSE = 300, REST_WHEN_MOVING = 2000, REST_WHEN_STILL = 100000 };

// What a run may spend beyond that, so that a short one still shows a shape.
static const int64_t ADVANCE = 25 * MILLISECOND;

static const int64_t RAREST_GLANCE = 15 * SECOND;
static const int64_t LEAST_REST_WHEN_STILL = 120 * SECOND;

bool pace_wants_glance(struct pace *pace, int64_t now) {
  if (!pace->started) pace->started = now;
  int64_t age = now - pace->started;
  bool can_afford = pace->is_close || pace->spent < ADVANCE;
  int64_t rest = pace->cost * (can_afford ? REST_WHEN_CLOSE : REST_WHEN_MOVING);
  int64_t period = pace->is_close ? 0 : MIN(age / 5, RAREST_GLANCE);
  if (now - pace->read_at < rest || now - pace->glanced_at < period) return false;
  pace->glanced_at = now;
  return true;
}

bool pace_wants_reading(const struct pace *pace, int64_t now, uint64_t total) {
  uint64_t change = MAX(total, pace->total) - MIN(total, pace->total);
  return pace->is_close || change > MAX(pace->total / 500, 1 << 20) ||
         now - pace->read_at >= MAX(pace->cost * REST_WHEN_STILL, LEAST_REST_WHEN_STILL);
}

void pace_note_reading(struct pace *pace, int64_t now, uint64_t total, int64_t cost) {
  pace->read_at = now;
  pace->total = total;
  pace->cost = cost;
  pace->spent += cost;
}
