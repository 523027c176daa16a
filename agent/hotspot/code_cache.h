// Finds generated code by address. Any thread or signal handler; bounded; every read is fault-safe.
// What it finds may be freed at any moment unless the calling thread is running it.
#ifndef DUNLIN_AGENT_HOTSPOT_CODE_CACHE_H
#define DUNLIN_AGENT_HOTSPOT_CODE_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/hotspot/layout.h"
#include "agent/stack/raw_stack.h"

struct code {
  uintptr_t blob;
  uint32_t frame_size;  // in bytes, return address included; 0 when it has no fixed frame
  uint32_t compile_id;
  bool is_method;  // else a stub
};

static inline bool code_cache_holds(uintptr_t pc) {
  return pc >= layout.code_low && pc < layout.code_high;
}

static inline bool interpreter_holds(uintptr_t pc) {
  return pc >= layout.interpreter_low && pc < layout.interpreter_high;
}

bool code_find(uintptr_t pc, struct code *code);

// The JVM invalidates a waiting frame by pointing its return address at this handler.
bool code_is_deopt_handler(const struct code *code, uintptr_t pc);

// The address that the frame at `sp` would have returned to, had it not been invalidated.
uintptr_t code_original_pc(const struct code *code, uintptr_t sp);

// The compile id tells this code from whatever takes its address later.
static inline uint64_t code_word(enum raw_tag tag, uint32_t compile_id, uintptr_t pc) {
  return raw_word(tag, (uint64_t)compile_id << 32 | (uint32_t)(pc - layout.code_low));
}

static inline uintptr_t code_word_pc(uint64_t word) {
  return layout.code_low + (uint32_t)word;
}

#endif
