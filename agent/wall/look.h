// Finds out what another thread is doing, without disturbing it.
//
// A thread that has left Java is walked from its last Java frame. Its CPU clock tells whether it
// has run during the walk, or since the last one: unlike its anchor, that is never the same for two
// stacks. Any other thread is looked up in /proc.
//
// For whoever accounts for the thread (see roster.h), inside the gate.
#ifndef DUNLIN_AGENT_WALL_LOOK_H
#define DUNLIN_AGENT_WALL_LOOK_H

#include "agent/hotspot/activity.h"
#include "agent/threads/thread.h"
#include "agent/wall/sighting.h"

enum finding {
  FOUND_AS_BEFORE,
  FOUND_STACK,    // and only then is the sighting filled in
  FOUND_IN_JAVA,  // or on a core in the JVM, so a signal can do it no harm
  FOUND_RUNNING,  // with no Java frame to start from, or none that stays
  FOUND_DEAD,
};

// What the last look found. All zero before the first.
struct impression {
  uintptr_t java_thread;
  struct anchor anchor;  // 0 when it has no last Java frame
  int64_t clock;
  int64_t time;  // of the last look that was not FOUND_AS_BEFORE
  uint64_t stack_hash;
  enum activity activity;
  uint8_t looks_without_clock;  // that are left
  bool is_running;
  bool has_twin_stacks;  // it has had different stacks at one anchor
};

// `sighting` comes with an empty stack.
enum finding look_at(struct thread *thread, int64_t now, struct impression *last,
                     struct sighting *sighting);

// After FOUND_IN_JAVA: whether that still holds.
bool look_again_before_signal(struct thread *thread, const struct impression *last);

#endif
