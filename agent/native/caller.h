// Moves a cursor to its caller, or leaves it alone. Any thread or signal handler.
#ifndef DUNLIN_AGENT_NATIVE_CALLER_H
#define DUNLIN_AGENT_NATIVE_CALLER_H

#include "agent/native/cfi.h"
#include "agent/native/native.h"
#include "agent/native/rule_cache.h"

enum native_step caller_by_rule(struct native_cursor *cursor, struct rule rule);

// For the frames that no rule can express.
enum native_step caller_by_cfi(struct native_cursor *cursor, const struct cfi_frame *frame);

// For a frame that is known to be linked by its frame pointer.
enum native_step caller_by_link(struct native_cursor *cursor);

// For code with no unwind tables.
enum native_step caller_by_frame_pointer(struct native_cursor *cursor);

#endif
