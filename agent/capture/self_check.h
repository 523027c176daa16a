// Checks Dunlin's walker against GetStackTrace, often at first and then ever more rarely, so that
// the checks meet compiled frames as well as interpreted ones.
//
// For JVMTI callbacks on any thread. The counters order nothing; a race costs one check.
#ifndef DUNLIN_AGENT_CAPTURE_SELF_CHECK_H
#define DUNLIN_AGENT_CAPTURE_SELF_CHECK_H

#include <stdatomic.h>

#include "agent/stack/raw_stack.h"

enum { FRAMES_COMPARED = 48 };

enum verdict { VERDICT_AGREES, VERDICT_DIFFERS, VERDICT_UNDECIDED };

// `stack` is the calling thread's, from hotspot_walk_caller.
enum verdict self_check_compare(const struct raw_stack *stack);

// Zero to begin with.
struct check_schedule {
  _Atomic(uint32_t) chances;
  _Atomic(uint32_t) failures_in_a_row;
};

bool self_check_is_due(struct check_schedule *schedule);
void self_check_note(struct check_schedule *schedule, enum verdict verdict);

// Whether a first handful of checks are behind, and none is failing.
bool self_check_has_passed(struct check_schedule *schedule);

// Anywhere, a signal handler included.
bool self_check_failed(struct check_schedule *schedule);

#endif
