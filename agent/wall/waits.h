// Tells from a stack's names what a thread is waiting for. The JVM's own state is the same for a
// parked thread and one at a safepoint, and says nothing of what it parked for.
#ifndef DUNLIN_AGENT_WALL_WAITS_H
#define DUNLIN_AGENT_WALL_WAITS_H

#include "agent/profile/model.h"

// `function_at` counts from the leaf, and is empty past the root. The stack is that of a thread
// that waits in the JVM for something other than a monitor, or else of an unmounted virtual thread.
enum wall_state waits_state_of(struct function (*function_at)(size_t depth), bool is_unmounted);

#endif
