#include <stddef.h>
#include <string.h>

#include "agent/native/arch.h"
#include "agent/os/safe_read.h"

enum {
  PUSH_RBP = 0x55,
  POP_RBP = 0x5d,
  LEAVE = 0xc9,
  RET = 0xc3,
  NOP = 0x90,
  TWO_BYTE_OPCODE = 0x0f,
  LONG_NOP = 0x1f,
  OPERAND_SIZE_PREFIX = 0x66,
  CS_PREFIX = 0x2e,
  CALL_INDIRECT = 0xff,
  MODRM_OPERATION = 0x38,
  MODRM_CALL = 0x10,
  LONGEST_CALL = 7,
  CALL_RELATIVE = 0xe8,
  CALL_RELATIVE_SIZE = 5,
  MOST_NOPS = 8,
  LONGEST_GAP = 32,
  LONGEST_BARE_LEAF = 512,
};

struct instruction {
  uint32_t bytes;  // little-endian
  uint32_t mask;
  enum frame_shape shape;
};

static const struct instruction TELLING_INSTRUCTIONS[] = {
    {0xfa1e0ff3, 0xffffffff, FRAME_ABSENT},  // endbr64
    {PUSH_RBP, 0xff, FRAME_ABSENT},
    {0xe58948, 0xffffff, FRAME_FP_PUSHED},  // mov %rsp, %rbp
    {0xec8b48, 0xffffff, FRAME_FP_PUSHED},  // the same, in its other encoding
    {RET, 0xff, FRAME_ABSENT},
    {0xc3f3, 0xffff, FRAME_ABSENT},      // rep ret
    {0x25ff, 0xffff, FRAME_ABSENT},      // jmp *slot(%rip), as in a PLT stub
    {0x25fff2, 0xffffff, FRAME_ABSENT},  // the same, with bnd
};

static bool may_push_fp(uintptr_t from, uintptr_t to) {
  uint8_t code[128];
  for (; from < to; from += sizeof code) {
    size_t size = to - from < sizeof code ? to - from : sizeof code;
    if (!safe_read_bytes(code, from, size) || memchr(code, PUSH_RBP, size)) return true;
  }
  return false;
}

// Assembly leaves seldom build a frame. The word on top of the stack is their return address if it
// follows a call to just before pc. A stale one fails, since a prologue then lies in between.
static bool is_bare_leaf(uintptr_t pc, uintptr_t top_of_stack) {
  uint8_t call[CALL_RELATIVE_SIZE];
  if (!safe_read_bytes(call, top_of_stack - sizeof call, sizeof call)) return false;
  if (call[0] != CALL_RELATIVE) return false;
  int32_t distance;
  memcpy(&distance, call + 1, sizeof distance);
  uintptr_t entry = top_of_stack + (uintptr_t)(intptr_t)distance;
  return entry <= pc && pc - entry <= LONGEST_BARE_LEAF && !may_push_fp(entry, pc);
}

// Compilers may put a few other instructions between the push of rbp and this one.
static bool is_about_to_link(uintptr_t pc) {
  static const uint8_t MOVE_RSP_TO_RBP[] = {0x48, 0x89, 0xe5};
  uint8_t code[LONGEST_GAP];
  if (!safe_read_bytes(code, pc, sizeof code)) return false;
  for (size_t i = 0; i + sizeof MOVE_RSP_TO_RBP <= sizeof code && code[i] != PUSH_RBP; i++) {
    if (memcmp(code + i, MOVE_RSP_TO_RBP, sizeof MOVE_RSP_TO_RBP) == 0) return true;
  }
  return false;
}

static bool follows_call(uintptr_t address) {
  uint8_t code[LONGEST_CALL];
  if (!safe_read_bytes(code, address - sizeof code, sizeof code)) return false;
  for (size_t i = 0; i + 1 < sizeof code; i++) {
    if (code[i] == CALL_INDIRECT && (code[i + 1] & MODRM_OPERATION) == MODRM_CALL) return true;
  }
  return code[sizeof code - CALL_RELATIVE_SIZE] == CALL_RELATIVE;
}

// Likewise between the pop of rbp and the return.
static bool is_about_to_return(uintptr_t pc) {
  uint8_t code[2 * LONGEST_GAP];
  if (!safe_read_bytes(code, pc - LONGEST_GAP, sizeof code)) return false;
  bool popped = false;
  for (size_t i = 0; i < sizeof code; i++) {
    if (code[i] == POP_RBP || code[i] == LEAVE) popped = i < LONGEST_GAP;
    if (code[i] == RET && i >= LONGEST_GAP) return popped;
  }
  return false;
}

enum frame_shape arch_frame_shape(const struct frame_registers *frame, uintptr_t top_of_stack) {
  uintptr_t pc = frame->pc;
  uint32_t next = safe_read_u32(pc);
  for (size_t i = 0; i < sizeof TELLING_INSTRUCTIONS / sizeof *TELLING_INSTRUCTIONS; i++) {
    const struct instruction *known = &TELLING_INSTRUCTIONS[i];
    if ((next & known->mask) == known->bytes) return known->shape;
  }
  if (top_of_stack == frame->fp && is_about_to_link(pc)) return FRAME_FP_PUSHED;
  if (is_about_to_return(pc) && follows_call(top_of_stack)) return FRAME_ABSENT;
  return is_bare_leaf(pc, top_of_stack) ? FRAME_ABSENT : FRAME_LINKED;
}

// 0 for any other instruction.
static size_t nop_size(uintptr_t pc) {
  static const struct {
    uint8_t modrm;
    uint8_t size;
  } LONG_NOPS[] = {{0x00, 3}, {0x40, 4}, {0x44, 5}, {0x80, 7}, {0x84, 8}};
  uint8_t code[12];
  if (!safe_read_bytes(code, pc, sizeof code)) return 0;
  size_t at = 0;
  while (at + 3 < sizeof code && (code[at] == OPERAND_SIZE_PREFIX || code[at] == CS_PREFIX)) at++;
  if (code[at] == NOP) return at + 1;
  if (code[at] != TWO_BYTE_OPCODE || code[at + 1] != LONG_NOP) return 0;
  for (size_t i = 0; i < sizeof LONG_NOPS / sizeof *LONG_NOPS; i++) {
    if (code[at + 2] == LONG_NOPS[i].modrm) return at + LONG_NOPS[i].size;
  }
  return 0;
}

uintptr_t arch_skip_padding(uintptr_t pc) {
  size_t size = 1;
  for (unsigned i = 0; i < MOST_NOPS && size > 0; i++) {
    size = nop_size(pc);
    pc += size;
  }
  return pc;
}

bool arch_context_register(const ucontext_t *context, uint64_t number, uintptr_t *value) {
  static const uint8_t INDEX[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                  REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                  REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  if (number >= sizeof INDEX) return false;
  uintptr_t registers = (uintptr_t)context + offsetof(ucontext_t, uc_mcontext.gregs);
  return safe_read_bytes(value, registers + INDEX[number] * sizeof(greg_t), sizeof *value);
}

const ucontext_t *arch_trampoline_context(const struct frame_registers *trampoline) {
  return (const ucontext_t *)trampoline->sp;
}
