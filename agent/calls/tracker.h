// All that the probes share, from the time that timing is switched on until it is off.
//
// Invariant: a probe looks at `tag` first, inside a visit to its carrier's slot or while counted
// among the strangers, and touches nothing else here when the tag is not its own. So once the tag
// is 0 and those visits have ended, the rest can be freed. Progress: nothing here waits. Callers:
// the collector, which is one thread at a time.
#ifndef DUNLIN_AGENT_CALLS_TRACKER_H
#define DUNLIN_AGENT_CALLS_TRACKER_H

#include <stdalign.h>

#include "agent/calls/carrier.h"
#include "agent/calls/stack_index.h"
#include "agent/os/doorbell.h"
#include "lockfree/call_table.h"

enum { TAG_BITS = 19, CLAIM_ROUNDS = 64 };

struct tracker_setting {
  size_t memory;
  uint32_t depth;
  struct doorbell *collector;  // rung when the tables are filling up; may be NULL
  // Whether a constructor is on the calling thread's real stack.
  bool (*is_running)(const struct method *constructor);
  struct quota *whole;  // that `memory` is paid from as it fills; may be NULL
};

// All zero at first.
struct tracker {
  _Atomic(uint32_t) tag;  // 0 while closed; its low bits are the epoch of the ids that count
  atomic_bool reads_cpu_clock;
  _Atomic(int32_t) inner_ns, probe_ns;  // the part of a call's probes within its stamps, and all
  struct tracker_setting setting;
  struct call_store tables;
  struct stack_store stacks;
  struct stack_index index;
  struct methods *methods;

  alignas(64) struct quota quota;
  _Atomic(uint32_t) strangers;  // threads without a carrier that are inside a probe
  atomic_bool has_strays, has_rung;
  _Atomic(uint64_t) calls_without_frame, calls_without_table;

  uint32_t session;  // the tag to open with
  uint32_t claim_round;
  struct {
    _Atomic(int64_t) stamp, paused;
  } claims[CLAIM_ROUNDS];
};

// False, with nothing held, when the system has no memory to spare.
bool tracker_reserve(struct tracker *tracker, const struct tracker_setting *setting);

// After tracker_forget for each carrier.
void tracker_release(struct tracker *tracker);

// With `session`, or with another tag for a rehearsal.
void tracker_open(struct tracker *tracker, uint32_t tag);

// To be followed by light_barrier, and by a wait for each carrier and for the strangers.
void tracker_close(struct tracker *tracker);
bool tracker_has_strangers(struct tracker *tracker);

// Inside a visit to a carrier's slot.
static inline uint32_t tracker_tag(struct tracker *tracker) {
  // Acquire: pairs with the release in tracker_open.
  return atomic_load_explicit(&tracker->tag, memory_order_acquire);
}

// Gives back all that a carrier holds. Its thread must be unable to use it.
void tracker_forget(struct tracker *tracker, struct carrier *carrier);

// Whether the tables should be taken early. Any thread.
static inline bool tracker_is_crowded(const struct tracker *tracker) {
  return PEEK(tracker->tables.in_use) >= PEEK(tracker->tables.most_for_contexts) / 2;
}

// After the tables were taken.
void tracker_tidy(struct tracker *tracker);

#endif
