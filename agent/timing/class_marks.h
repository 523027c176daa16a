// Which classes may have probes in them, by name, so that only those are restored.
//
// Invariants: an entry is one word, and keeps its fingerprint for good. Two names share one about
// once in a hundred million; that costs a needless rewrite, or leaves idle probes in a class.
// Progress: every call ends in a bounded number of steps.
// Callers: create and destroy with no other call running; the rest from any number of threads.
#ifndef DUNLIN_AGENT_TIMING_CLASS_MARKS_H
#define DUNLIN_AGENT_TIMING_CLASS_MARKS_H

#include <stdint.h>

#include "agent/base/text.h"

enum {
  CLASS_PROBED = 1,   // under any plan
  CLASS_CURRENT = 2,  // under the plan in force
  CLASS_VISITED = 4,  // the switcher has dealt with it under that plan
  CLASS_TIMED = 8,    // under that plan, and not for spans alone
};

struct class_marks;

// NULL on failure.
struct class_marks *class_marks_create(size_t memory);
void class_marks_destroy(struct class_marks *marks);
size_t class_marks_memory(const struct class_marks *marks);

// False when there is no room for another class.
bool class_marks_add(struct class_marks *marks, struct text name, uint32_t added);
uint32_t class_marks_of(const struct class_marks *marks, struct text name);

// How many have CLASS_CURRENT, and how many CLASS_TIMED.
size_t class_marks_current(const struct class_marks *marks);
size_t class_marks_timed(const struct class_marks *marks);

// Clears all marks but CLASS_PROBED.
void class_marks_begin_plan(struct class_marks *marks);

// After a whole switch: a class that was visited and got no probes has none left.
void class_marks_forget_restored(struct class_marks *marks);

#endif
