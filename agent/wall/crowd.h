// The threads that the sampler watches, and which of them a tick looks at.
//
// Those that were lately in a span get every tick. The others get only the slow ticks, and most of
// them are idle: a glance at each one's anchor shows that its row goes on.
//
// Open, end and close from the background thread, with no sampler running. The rest is for the
// sampler, inside the gate.
#ifndef DUNLIN_AGENT_WALL_CROWD_H
#define DUNLIN_AGENT_WALL_CROWD_H

#include "agent/wall/watch.h"

// Close it whatever the result.
bool crowd_open(struct quota *memory);
void crowd_close(void);

// Follows the threads that have ended or begun a span. The next quick tick is due at `next_tick`.
void crowd_take_news(const struct tick *tick, int64_t next_tick);

bool crowd_has_spans(void);
void crowd_tick_quick(const struct tick *tick);
void crowd_tick_slow(const struct tick *tick);

// See watch_follow_up.
void crowd_follow_up(const struct tick *tick);

// Gives every watched thread its last row, and records them all.
void crowd_end(const struct tick *tick);

#endif
