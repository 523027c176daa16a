// Facts about instructions (JVMS 6.5). `code` is a method's first byte, which switches align to.
#ifndef DUNLIN_AGENT_BYTECODE_OPCODES_H
#define DUNLIN_AGENT_BYTECODE_OPCODES_H

#include "agent/bytecode/bytes.h"

enum opcode {
  OP_ACONST_NULL = 0x01,
  OP_LCONST_0 = 0x09,
  OP_SIPUSH = 0x11,
  OP_LDC = 0x12,
  OP_ILOAD = 0x15,
  OP_LLOAD = 0x16,
  OP_ALOAD = 0x19,
  OP_ILOAD_0 = 0x1a,
  OP_ALOAD_3 = 0x2d,
  OP_ISTORE = 0x36,
  OP_LSTORE = 0x37,
  OP_ASTORE = 0x3a,
  OP_ISTORE_0 = 0x3b,
  OP_ASTORE_3 = 0x4e,
  OP_POP = 0x57,
  OP_DUP = 0x59,
  OP_DUP2_X2 = 0x5e,
  OP_SWAP = 0x5f,
  OP_IDIV = 0x6c,
  OP_INEG = 0x74,
  OP_IINC = 0x84,
  OP_IFEQ = 0x99,
  OP_GOTO = 0xa7,
  OP_JSR = 0xa8,
  OP_RET = 0xa9,
  OP_TABLESWITCH = 0xaa,
  OP_LOOKUPSWITCH = 0xab,
  OP_IRETURN = 0xac,
  OP_LRETURN = 0xad,
  OP_RETURN = 0xb1,
  OP_GETSTATIC = 0xb2,
  OP_PUTSTATIC = 0xb3,
  OP_GETFIELD = 0xb4,
  OP_PUTFIELD = 0xb5,
  OP_INVOKESPECIAL = 0xb7,
  OP_INVOKESTATIC = 0xb8,
  OP_INVOKEDYNAMIC = 0xba,
  OP_ATHROW = 0xbf,
  OP_MONITOREXIT = 0xc3,
  OP_WIDE = 0xc4,
  OP_MULTIANEWARRAY = 0xc5,
  OP_IFNULL = 0xc6,
  OP_GOTO_W = 0xc8,
  OP_JSR_W = 0xc9,
};

static inline bool is_return(uint8_t opcode) {
  return opcode >= OP_IRETURN && opcode <= OP_RETURN;
}

static inline bool is_switch(uint8_t opcode) {
  return opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH;
}

static inline uint32_t switch_operands(uint32_t pc) {
  return (pc + 4) & ~3U;
}

// Neither throws nor branches.
bool is_harmless(uint8_t opcode);

// Whether the next instruction can run after this one, or after its subroutine.
bool goes_on(uint8_t opcode);

// In slots. Not for those whose operands decide: fields, calls and `multianewarray`.
int stack_change(uint8_t opcode);

// 0 when the instruction is unknown or passes the end. All that follows needs one that is neither.
uint32_t instruction_size(const uint8_t *code, uint32_t code_size, uint32_t pc);

// `aload_1` and `wide aload` become `aload`, and likewise for other loads and stores.
struct plain_instruction {
  uint8_t opcode;
  uint16_t local;
};

struct plain_instruction plain_instruction(const uint8_t *at);

// The places that an instruction can jump to, and where each one's distance is stored.
uint32_t jump_count(const uint8_t *code, uint32_t pc);
uint32_t jump_operand(const uint8_t *code, uint32_t pc, uint32_t jump);
bool has_long_jumps(uint8_t opcode);
int64_t jump_target(const uint8_t *code, uint32_t pc, uint32_t jump);

// A load or a store, in its shortest form.
void put_local_instruction(struct output *out, enum opcode opcode, uint32_t local);

static inline uint32_t local_instruction_size(uint32_t local) {
  return local < 4 ? 1 : local <= UINT8_MAX ? 2 : 4;
}

#endif
