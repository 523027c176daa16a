// What unwinding must know of the processor. Any thread or signal handler.
#ifndef DUNLIN_AGENT_NATIVE_ARCH_H
#define DUNLIN_AGENT_NATIVE_ARCH_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/os/registers.h"

#ifdef __x86_64__
#include "agent/native/arch_x86_64.h"
#endif

// How far a function has come in building its frame.
enum frame_shape {
  FRAME_LINKED,     // fp points at the caller's fp and the return address
  FRAME_ABSENT,     // sp points at the return address
  FRAME_FP_PUSHED,  // sp points at the caller's fp and the return address
};

// Judges an interrupted function that has no unwind table by its instructions.
// `top_of_stack` is the word at sp.
enum frame_shape arch_frame_shape(const struct frame_registers *frame, uintptr_t top_of_stack);

// The first instruction from `pc` on that does something.
uintptr_t arch_skip_padding(uintptr_t pc);

// Reads a register, by its DWARF number, from a context that may be unreadable.
bool arch_context_register(const ucontext_t *context, uint64_t number, uintptr_t *value);

// The context that a signal trampoline with these registers will restore.
const ucontext_t *arch_trampoline_context(const struct frame_registers *trampoline);

#endif
