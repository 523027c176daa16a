// Shares one thread's lifetime out among its samples, so that they add up to it exactly.
//
// A tick is worth the time that is nearer to it than to any other. So a late tick takes no more
// from the stack before it than from the one after, and a thread's first and last stacks are as
// right as the rest.
//
// A tick that falls in a slow span is always sampled, and its sample is worth that tick and those
// that were passed over while the span was young. Other ticks' time is owed, until there is enough
// of it to be worth a sample, which then stands for it all. But a sample in a young span is only
// promised that time, and gives it back if the span turns out slow.
//
// One thread at a time.
#ifndef DUNLIN_AGENT_WALL_TIMESHEET_H
#define DUNLIN_AGENT_WALL_TIMESHEET_H

#include <stdbool.h>
#include <stdint.h>

enum tick_use { TICK_NONE, TICK_PASSED_OVER, TICK_FOR_ITSELF, TICK_FOR_OWED };

// Set `ticked_at` to the thread's start, and zero the rest.
struct timesheet {
  int64_t ticked_at;
  int64_t seen_by;    // the latest sample's stack was taken no later; for the caller to set
  int64_t earned_ns;  // by the latest sample; for the caller to take
  int64_t held_ns;    // of the latest tick, and of those before it in its span, that has no sample
  int64_t owed_ns, promised_ns;
  enum tick_use latest;
};

// Settles the previous tick. `span_start` is that of the thread's outermost span, or 0.
void timesheet_tick(struct timesheet *sheet, int64_t now, int64_t span_start);

// Whether a tick outside a slow span is to be sampled, as every `stride`-th of them is.
bool timesheet_is_due(const struct timesheet *sheet, int64_t period, uint32_t stride);

// After the caller has taken what the previous sample earned.
void timesheet_sample(struct timesheet *sheet, enum tick_use use);

// The thread is known, or taken, to have gone on as it was until `time`.
void timesheet_extend(struct timesheet *sheet, int64_t time);

// Gives what no sample has earned.
int64_t timesheet_close(struct timesheet *sheet, int64_t end);

#endif
