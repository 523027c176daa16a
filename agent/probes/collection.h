// Takes what the threads have counted, and the time of the calls that they are still in. For the
// background thread.
#ifndef DUNLIN_AGENT_PROBES_COLLECTION_H
#define DUNLIN_AGENT_PROBES_COLLECTION_H

#include "agent/probes/harvest.h"

// Takes the table of every thread that is not held up inside a probe. False when one still was at
// the monotonic deadline. Otherwise no thread is in a probe that it began before the call.
bool collection_take_tables(struct harvest *harvest, int64_t deadline);

// Tries those threads again, with the same result.
bool collection_take_late_tables(struct harvest *harvest);

// `path` has room for the depth limit. `is_last` when no probe will run again.
void collection_claim_running(struct harvest *harvest, uint32_t *path, bool is_last);

// Takes and frees all that is left, of a thread that will count nothing more.
void collection_settle(struct harvest *harvest, struct thread *thread);
void collection_settle_all(struct harvest *harvest);

#endif
