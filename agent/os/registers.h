// The registers of an interrupted thread, by role.
#ifndef DUNLIN_AGENT_OS_REGISTERS_H
#define DUNLIN_AGENT_OS_REGISTERS_H

#include <stdint.h>
#include <ucontext.h>

#ifndef __x86_64__
#error "Dunlin runs on x86-64 only"
#endif

// What it takes to find a frame's caller.
struct frame_registers {
  uintptr_t pc;
  uintptr_t sp;
  uintptr_t fp;
};

static inline struct frame_registers registers_of(const ucontext_t *context) {
  const greg_t *all = context->uc_mcontext.gregs;
  struct frame_registers frame = {(uintptr_t)all[REG_RIP], (uintptr_t)all[REG_RSP],
                                  (uintptr_t)all[REG_RBP]};
  return frame;
}

static inline void registers_resume_at(ucontext_t *context, uintptr_t pc) {
  context->uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
}

#endif
