// The registers and stack of a cursor's frame. Any thread or signal handler.
#ifndef DUNLIN_AGENT_NATIVE_FRAME_ACCESS_H
#define DUNLIN_AGENT_NATIVE_FRAME_ACCESS_H

#include "agent/native/arch.h"
#include "agent/native/native.h"
#include "agent/os/safe_read.h"

// An epilogue's rules still point at what it has popped, which the red zone preserves.
static inline bool frame_holds_word(const struct native_cursor *cursor, uintptr_t address) {
  return address % ARCH_WORD == 0 && address < cursor->stack_end &&
         cursor->stack_end - address >= ARCH_WORD && address + ARCH_RED_ZONE >= cursor->frame.sp;
}

// An unreadable word within the bounds reads as 0.
static inline bool frame_word(const struct native_cursor *cursor, uintptr_t address,
                              uintptr_t *value) {
  if (!frame_holds_word(cursor, address)) return false;
  *value = safe_read_u64(address);
  return true;
}

// False when the walk has not kept the register with this DWARF number.
static inline bool frame_register(const struct native_cursor *cursor, uint64_t number,
                                  uintptr_t *value) {
  if (number == DWARF_SP) {
    *value = cursor->frame.sp;
  } else if (number == DWARF_FP) {
    *value = cursor->frame.fp;
  } else if (number == DWARF_PC) {
    *value = cursor->frame.pc;
  } else if (number == DWARF_SPARE && cursor->spare_saved_at) {
    *value = safe_read_u64(cursor->spare_saved_at);
  } else {
    return cursor->context && (cursor->interrupted || number == DWARF_SPARE) &&
           arch_context_register(cursor->context, number, value);
  }
  return true;
}

#endif
