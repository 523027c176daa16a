// Moves what the callback captured into the aggregator. For the background thread.
#ifndef DUNLIN_AGENT_ALLOC_REPORTING_H
#define DUNLIN_AGENT_ALLOC_REPORTING_H

#include "agent/source/source.h"
#include "lockfree/site_table.h"

// Since the run began.
struct reported {
  uint64_t samples, bytes, missed_bytes;
};

void reporting_start(struct pool *shared_blocks, struct site_table *table);
struct reported reporting_totals(void);

// As in struct source.
bool reporting_collect(struct thread *thread);
void reporting_maintain(void);
void reporting_publish(void);

// What threads that have had no callback in exact mode have allocated.
void reporting_add_silent_threads(JNIEnv *jni);

#endif
