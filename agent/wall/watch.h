// Follows one thread from tick to tick. For the sampler, inside the gate, or for the background
// thread once the sampler has ended.
#ifndef DUNLIN_AGENT_WALL_WATCH_H
#define DUNLIN_AGENT_WALL_WATCH_H

#include "agent/wall/look.h"
#include "agent/wall/row.h"
#include "agent/wall/timesheet.h"

struct tick {
  int64_t now;
  int64_t period;
  uint32_t stride;
  struct raw_stack empty;  // to walk into
};

// The latest request for the thread's own stack.
struct question {
  bool is_open;  // then what the sheet has earned is for the answer, not for the row
  bool is_signalled;
  int64_t waited_ns;
  int64_t clock;  // the thread's, after it had long failed to answer; or 0
  uint64_t span;
};

struct watch {
  struct timesheet sheet;
  bool has_asked;       // so an answer may be lying there, even a late one
  uint8_t usual_state;  // at its last sample outside a slow span
  struct row row;
  struct question question;
  int64_t sampled_at, flushed_at, rest_until;
  int64_t patience;  // for how long it is expected to wake again
  struct impression impression;
};

void watch_begin(struct watch *watch, struct thread *thread, int64_t start);

// These are false when the thread is dead. The first samples it; the second may pass it over.
bool watch_sample(struct watch *watch, const struct tick *tick);
bool watch_tick(struct watch *watch, const struct tick *tick, int64_t span_start, bool is_slow);

// Between ticks that are far apart, so that the stack is named before its frames go stale.
void watch_follow_up(struct watch *watch, const struct tick *tick);

// Until when it needs no sample, provided that its anchor stays the same.
int64_t watch_next_due(const struct watch *watch, const struct tick *tick);

// False when it must be tried again.
bool watch_end(struct watch *watch, const struct tick *tick, int64_t end, bool is_alive);

#endif
