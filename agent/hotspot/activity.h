// What the JVM says that another thread is doing. Any thread, after hotspot_start has succeeded.
// Every read is fault-safe, and the answer may be out of date at once.
#ifndef DUNLIN_AGENT_HOTSPOT_ACTIVITY_H
#define DUNLIN_AGENT_HOTSPOT_ACTIVITY_H

#include <stdbool.h>
#include <stdint.h>

enum activity {
  ACTIVITY_UNKNOWN,  // it has no Java frame, or the JavaThread is no longer its own
  ACTIVITY_IN_JAVA,
  // With these it has a last Java frame.
  ACTIVITY_IN_JVM,
  ACTIVITY_IN_NATIVE,
  ACTIVITY_ENTERING_MONITOR,
  ACTIVITY_WAITING,  // in any other wait of the JVM's, a safepoint included
};

// Where a thread left Java. Two different stacks can end at one anchor.
struct anchor {
  uintptr_t sp, pc;
};

enum activity activity_of(uintptr_t java_thread, uint32_t tid);

struct anchor anchor_of(uintptr_t java_thread);
void anchor_prefetch(uintptr_t java_thread);

static inline bool anchor_equal(struct anchor a, struct anchor b) {
  return a.sp == b.sp && a.pc == b.pc;
}

#endif
