// What hooking needs to know of the processor.
#ifndef DUNLIN_AGENT_NATIVEMEM_ARCH_X86_64_H
#define DUNLIN_AGENT_NATIVEMEM_ARCH_X86_64_H

#include <elf.h>

#include "agent/os/registers.h"

enum {
  RELOCATION_CALL = R_X86_64_JUMP_SLOT,
  RELOCATION_ADDRESS = R_X86_64_GLOB_DAT,
  RELOCATION_DATA = R_X86_64_64,
};

// Differs between live threads, and needs no thread-local storage of our own.
static inline uintptr_t arch_thread_pointer(void) {
  uintptr_t pointer;
  __asm__("movq %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

// `frame` is the __builtin_frame_address(0) of a function that is still running.
static inline struct frame_registers arch_caller_of(const void *frame) {
  const uintptr_t *words = frame;
  return (struct frame_registers){.pc = words[1], .sp = (uintptr_t)(words + 2), .fp = words[0]};
}

// `top` is 16-byte aligned.
void arch_call_on_stack(void (*function)(void *argument), void *argument, void *top);

// dlopen and dlsym go by their return address. So these ask the two functions below where to go,
// and jump there as if that had been called directly.
void arch_dlopen_hook(void);
void arch_dlsym_hook(void);
void (*loader_hooks_choose_dlopen(const char *file, int mode))(void);
void (*loader_hooks_choose_dlsym(void))(void);

#endif
