// Brings the classes that are loaded already into line with the plan in force, a few at a time.
//
// It has a thread of its own while it works: the JVM verifies each class, which may run a class
// loader that waits for the application, and the recording must go on meanwhile.
//
// Invariants: there is one switch at most. Its thread touches the plan only between plan_enter and
// plan_leave, and otherwise only `marks`, which must last until the switch has ended.
// Progress: nothing here waits for that thread.
// Callers: the background thread, or a Java thread before there is one.
#ifndef DUNLIN_AGENT_TIMING_SWITCHER_H
#define DUNLIN_AGENT_TIMING_SWITCHER_H

#include <jni.h>

#include "agent/os/doorbell.h"
#include "agent/timing/class_marks.h"

struct switch_outcome {
  bool is_complete;
  int64_t longest_step_ns;  // an upper bound on the application's pauses
  int64_t cpu_ns;
};

// Rings `when_ended`. False when there is no thread to be had.
bool switcher_start(struct class_marks *marks, struct doorbell *when_ended);

// It ends after the step in hand.
void switcher_cancel(void);

// True, with the outcome, once the switch that was started has ended.
bool switcher_has_ended(struct switch_outcome *outcome);

// All at once on the calling thread, for a JVM whose application has not begun.
void switcher_run_at_start_up(JNIEnv *jni, struct class_marks *marks);

#endif
