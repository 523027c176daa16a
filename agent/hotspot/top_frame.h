// Walks from generated code that was stopped at any instruction, where its frame may be half built.
// The same callers and bounds as walk.h. One file for each architecture implements it.
#ifndef DUNLIN_AGENT_HOTSPOT_TOP_FRAME_H
#define DUNLIN_AGENT_HOTSPOT_TOP_FRAME_H

#include "agent/hotspot/walk.h"

// `context` is NULL when `frame` is a caller of native code, so that other registers are unknown.
// On WALK_LOST the stack holds what is certain: at most the top frame. Never gives WALK_ON.
enum walk_result top_frame_walk(struct walk *walk, struct frame_registers frame,
                                const ucontext_t *context);

// Searches the stack above `frame` for a caller in generated code.
enum walk_result top_frame_search(struct walk *walk, struct frame_registers frame);

#endif
