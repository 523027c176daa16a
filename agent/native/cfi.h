// Interprets one function's call frame information in .eh_frame. Any thread or signal handler.
#ifndef DUNLIN_AGENT_NATIVE_CFI_H
#define DUNLIN_AGENT_NATIVE_CFI_H

#include <stdbool.h>
#include <stdint.h>

// Offsets count from the CFA, the canonical frame address, which is the caller's sp.
enum cfi_kind {
  CFI_UNCHANGED,
  CFI_UNDEFINED,
  CFI_AT_OFFSET,
  CFI_IS_OFFSET,
  CFI_IN_REGISTER,
  CFI_AT_EXPRESSION,
  CFI_IS_EXPRESSION,
};

struct cfi_rule {
  enum cfi_kind kind;
  int32_t operand;  // an offset, a register's number, or an expression's distance from the FDE
};

// The registers that a walk follows.
enum cfi_column { CFI_PC, CFI_FP, CFI_SPARE, CFI_COLUMNS };

// How to find the caller's registers from one instruction.
struct cfi_row {
  struct cfi_rule cfa;  // CFI_IN_REGISTER, to which cfa_offset is added, or CFI_IS_EXPRESSION
  int32_t cfa_offset;
  struct cfi_rule saved[CFI_COLUMNS];
};

struct cfi_frame {
  struct cfi_row row;
  bool is_signal_trampoline;
  uintptr_t function;  // the first address that the FDE covers
  uintptr_t fde;
};

enum cfi_result {
  CFI_FOUND,
  CFI_NOT_COVERED,
  CFI_UNREADABLE,  // unmapped, malformed, or beyond this interpreter
};

// Runs the frame description entry at `fde` up to the instruction at `address`.
enum cfi_result cfi_frame_at(uintptr_t fde, uintptr_t address, struct cfi_frame *frame);

// Runs the whole entry, and gives each row with the code that it covers, up to any flaw.
typedef void cfi_row_visitor(const struct cfi_frame *frame, uintptr_t from, uintptr_t to,
                             void *argument);
void cfi_visit_rows(uintptr_t fde, cfi_row_visitor *visit, void *argument);

#endif
