#include "agent/hotspot/activity.h"

#include "agent/hotspot/layout.h"
#include "agent/os/safe_read.h"

// HotSpot's JavaThreadState. The odd numbers are short transitions.
enum { THREAD_IN_NATIVE = 4, THREAD_IN_JAVA = 8, THREAD_BLOCKED = 10 };

static bool is_entering_monitor(uintptr_t java_thread) {
  return layout.thread.pending_monitor != VM_ABSENT &&
         safe_read_u64(java_thread + layout.thread.pending_monitor);
}

enum activity activity_of(uintptr_t java_thread, uint32_t tid) {
  uint32_t state = safe_read_u32(java_thread + layout.thread.state);
  uintptr_t os_thread = safe_read_u64(java_thread + layout.thread.os_thread);
  if (!os_thread || safe_read_u32(os_thread + layout.os_thread_id) != tid) return ACTIVITY_UNKNOWN;
  if (state == THREAD_IN_JAVA) return ACTIVITY_IN_JAVA;
  if (!anchor_of(java_thread).sp) {
    // Unless it has just gone back to Java.
    state = safe_read_u32(java_thread + layout.thread.state);
    return state == THREAD_IN_JAVA ? ACTIVITY_IN_JAVA : ACTIVITY_UNKNOWN;
  }
  if (state == THREAD_IN_NATIVE) return ACTIVITY_IN_NATIVE;
  if (state != THREAD_BLOCKED) return ACTIVITY_IN_JVM;
  return is_entering_monitor(java_thread) ? ACTIVITY_ENTERING_MONITOR : ACTIVITY_WAITING;
}

struct anchor anchor_of(uintptr_t java_thread) {
  uintptr_t anchor = java_thread + layout.thread.anchor;
  return (struct anchor){safe_read_u64(anchor + layout.anchor.sp),
                         safe_read_u64(anchor + layout.anchor.pc)};
}

void anchor_prefetch(uintptr_t java_thread) {
  __builtin_prefetch((const void *)(java_thread + layout.thread.anchor));
}
