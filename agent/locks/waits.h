// Hands waits over from the threads that wait to the collector.
//
// A waiter fills a record before it waits, and gets a token. Ending the wait stores one stamp.
// Whoever comes next, the collector or the thread's next wait, keeps or drops it by the threshold.
//
// Invariants: each wait that is kept is counted once, and each of its nanoseconds too. A record
// belongs to the one who took its stamp to 0, and once watched, to the collector. The stamps last
// as long as the process, and a token fits only its own wait, so any token may be ended at any
// time. Progress: wait-free. Callers: enter, end and abandon from any thread; begin between enter
// and leave; the rest from the one collector.
#ifndef DUNLIN_AGENT_LOCKS_WAITS_H
#define DUNLIN_AGENT_LOCKS_WAITS_H

#include "agent/locks/lock_sites.h"

// Times are monotonic nanoseconds. Release it whatever the result; the caller settles the quota.
bool waits_open(struct quota *quota, size_t memory, int64_t now);

// Lets no more threads in. True once none is between enter and leave.
bool waits_close(void);
void waits_release(void);

// Waits shorter than the first are dropped. Those shorter than the second lose their span.
struct wait_limits {
  int64_t threshold, shortest_with_span;
};

void waits_set_limits(struct wait_limits limits);
struct wait_limits waits_limits(void);

bool waits_enter(void);
void waits_leave(void);

// Between enter and leave. The end of a run does not wait for a thread that is outside the gate.
bool waits_are_open(void);

struct wait_start {
  struct lock_site *site;  // or NULL; the wait takes over the hold
  uint64_t span;
  int64_t time;
  uint32_t cost : 22;     // of making this, which does not count towards the threshold
  uint32_t skipped : 10;  // how many others it stands for, if it is short
  uint32_t tid;
};

// Gives the token, which is never 0. `*last` names the record to try first; it starts as 0.
uint64_t waits_begin(const struct wait_start *start, uint32_t *last);

// The same without a record, as when none is free: only the total is kept, and only once it ends.
uint64_t waits_begin_unplaced(int64_t time);

// The same for a wait that others stand for. It counts only if it turns out too long for that.
enum { LONGEST_WEIGHTED_NS = 100 * 1000 * 1000 };
uint64_t waits_begin_skipped(int64_t time);

// For a cost that belongs to no record.
void waits_add_cost(uint64_t ns);

// True for one caller, when many records were taken since the last collection.
bool waits_want_collecting(void);

void waits_end(uint64_t token, int64_t time);

// For a wait whose end will never be told. What has not been reported of it is lost.
void waits_abandon(uint64_t token);

// Whether the record that `last` names has yet to be collected.
bool waits_is_pending(uint32_t last);

struct wait_report {
  struct lock_site *site;
  uint64_t span;
  uint32_t tid;
  int64_t until;
  uint64_t ns, count;
};

struct wait_totals {
  uint64_t unplaced_ns, unplaced_count;
  uint64_t cost_ns, abandoned;
  uint64_t begun;  // with those that were skipped
  size_t open;     // waits that have not ended
};

// Reports the waits that have ended, and the time so far of those that began by `begun_by`.
struct wait_totals waits_collect(int64_t now, int64_t begun_by,
                                 void (*report)(const struct wait_report *report));

#endif
