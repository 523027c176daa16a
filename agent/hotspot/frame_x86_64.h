// The shape of HotSpot's frames on x86-64, in bytes from the frame pointer.
#ifndef DUNLIN_AGENT_HOTSPOT_FRAME_X86_64_H
#define DUNLIN_AGENT_HOTSPOT_FRAME_X86_64_H

#include "agent/hotspot/layout.h"

enum {
  WORD = 8,
  FRAME_SAVED_FP = 0,
  FRAME_RETURN_ADDRESS = 1 * WORD,
  FRAME_CALLER_SP = 2 * WORD,
  INTERPRETER_CALLER_SP = -1 * WORD,
  INTERPRETER_LAST_SP = -2 * WORD,  // null unless the frame is making a Java call
  INTERPRETER_METHOD = -3 * WORD,
  ENTRY_FRAME_CALL_WRAPPER = -6 * WORD,
};

// JDK 9 put the class's mirror below the method, which moved the rest down.
static inline intptr_t interpreter_pool_cache_slot(void) {
  return layout.release == 8 ? -5 * WORD : -6 * WORD;
}

static inline intptr_t interpreter_locals_slot(void) {
  return interpreter_pool_cache_slot() - WORD;
}

static inline intptr_t interpreter_bcp_slot(void) {
  return interpreter_locals_slot() - WORD;
}

static inline intptr_t interpreter_last_fixed_slot(void) {
  return interpreter_bcp_slot() - WORD;
}

#endif
