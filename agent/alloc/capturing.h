// What the allocation callback's two modes share: the way of an object into the site table.
//
// Invariant: each amount is counted in its site, or else in its thread's overflow. A site's address
// is published, in a ring of the thread's and with the thread flagged, before the RCU read section
// ends. Progress: no lock but the JVM's own, and liburcu's when a thread first joins.
// Callers: capturing_start while the gate is closed; the rest inside it, but for the last.
#ifndef DUNLIN_AGENT_ALLOC_CAPTURING_H
#define DUNLIN_AGENT_ALLOC_CAPTURING_H

#include <jni.h>

#include "agent/source/source.h"
#include "lockfree/site_table.h"

struct allocation {
  struct thread *thread;
  JNIEnv *jni;
  jobject object;
  jclass type;
  uint64_t size;
};

// The second value of an event in either ring.
static inline uint64_t objects_and_pause(uint64_t objects, uint64_t latest_pause) {
  return latest_pause << 32 | objects;
}

void capturing_start(const struct source_setting *shared, struct site_table *table);

// Counts `counted` at the site of these frames. With `followed`, the object goes to the live heap
// and stands for that much. Either may be nothing.
void capturing_store(const struct allocation *allocation, const uint64_t *frames,
                     size_t frame_count, struct site_totals counted, struct site_totals followed);

// The same with the whole stack, and the thread's span.
void capturing_store_with_stack(const struct allocation *allocation, struct site_totals counted,
                                struct site_totals followed);

// Whether, since the last call, a site got an amount that no ring had room for.
bool capturing_dropped_events(void);

#endif
