// Moves the sites' counts and sizes into the aggregator, and recycles sites. Background thread
// only.
#ifndef DUNLIN_AGENT_NATIVEMEM_REPORTING_H
#define DUNLIN_AGENT_NATIVEMEM_REPORTING_H

#include "agent/nativemem/tracker.h"
#include "agent/threads/thread.h"

// Names new sites, and reports bytes and calls.
void native_report_allocations(struct tracker *tracker, int64_t now);

// The same for one thread that has ended, while its name is known.
void native_report_thread(struct tracker *tracker, struct thread *thread, int64_t now);

// Asks the kernel what is resident.
void native_measure_sites(struct tracker *tracker);

// Once a second. Sites with nothing live are recycled after a while.
void native_report_levels(struct tracker *tracker, int64_t now);

// For a crowded table. Recycles them at once, the smallest first, and drops raw stacks.
void native_recycle_sites(struct tracker *tracker, int64_t now);

void native_close_levels(struct tracker *tracker);

#endif
