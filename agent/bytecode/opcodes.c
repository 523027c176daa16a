#include "agent/bytecode/opcodes.h"

// clang-format off
static const uint8_t SIZES[OP_JSR_W + 1] = {
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  // 0x00 nop
    2, 3, 2, 3, 3, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1,  // 0x10 bipush
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  // 0x20 lload_2
    1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1,  // 0x30 faload
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  // 0x40 lstore_1
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  // 0x50 lastore
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  // 0x60 iadd
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  // 0x70 irem
    1, 1, 1, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  // 0x80 ior
    1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 3, 3,  // 0x90 d2f
    3, 3, 3, 3, 3, 3, 3, 3, 3, 2, 0, 0, 1, 1, 1, 1,  // 0xa0 if_icmpne
    1, 1, 3, 3, 3, 3, 3, 3, 3, 5, 5, 3, 2, 3, 1, 1,  // 0xb0 areturn
    3, 3, 1, 1, 0, 4, 3, 3, 5, 5,                    // 0xc0 checkcast
};

static const int16_t STACK_CHANGES[OP_JSR_W + 1] = {
     0,  1,  1,  1,  1,  1,  1,  1,  1,  2,  2,  1,  1,  1,  2,  2,  // 0x00
     1,  1,  1,  1,  2,  1,  2,  1,  2,  1,  1,  1,  1,  1,  2,  2,  // 0x10
     2,  2,  1,  1,  1,  1,  2,  2,  2,  2,  1,  1,  1,  1, -1,  0,  // 0x20
    -1,  0, -1, -1, -1, -1, -1, -2, -1, -2, -1, -1, -1, -1, -1, -2,  // 0x30
    -2, -2, -2, -1, -1, -1, -1, -2, -2, -2, -2, -1, -1, -1, -1, -3,  // 0x40
    -4, -3, -4, -3, -3, -3, -3, -1, -2,  1,  1,  1,  2,  2,  2,  0,  // 0x50
    -1, -2, -1, -2, -1, -2, -1, -2, -1, -2, -1, -2, -1, -2, -1, -2,  // 0x60
    -1, -2, -1, -2,  0,  0,  0,  0, -1, -1, -1, -1, -1, -1, -1, -2,  // 0x70
    -1, -2, -1, -2,  0,  1,  0,  1, -1, -1,  0,  0,  1,  1, -1,  0,  // 0x80
    -1,  0,  0,  0, -3, -1, -1, -3, -3, -1, -1, -1, -1, -1, -1, -2,  // 0x90
    -2, -2, -2, -2, -2, -2, -2,  0,  1,  0, -1, -1, -1, -2, -1, -2,  // 0xa0
    -1,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  1,  0,  0,  0, -1,  // 0xb0
     0,  0, -1, -1,  0,  0, -1, -1,  0,  1,                          // 0xc0
};
// clang-format on

static bool is_within(uint8_t opcode, enum opcode first, enum opcode last) {
  return opcode >= first && opcode <= last;
}

static bool takes_local(uint8_t opcode) {
  return is_within(opcode, OP_ILOAD, OP_ALOAD) || is_within(opcode, OP_ISTORE, OP_ASTORE) ||
         opcode == OP_IINC || opcode == OP_RET;
}

bool is_harmless(uint8_t opcode) {
  return opcode < OP_LDC || is_within(opcode, OP_ILOAD, OP_ALOAD_3) ||
         is_within(opcode, OP_ISTORE, OP_ASTORE_3) || (opcode >= OP_POP && opcode < OP_IDIV) ||
         (opcode >= OP_INEG && opcode < OP_IFEQ) || is_return(opcode);
}

bool goes_on(uint8_t opcode) {
  return opcode != OP_GOTO && opcode != OP_GOTO_W && opcode != OP_ATHROW &&
         !is_within(opcode, OP_RET, OP_RETURN);
}

int stack_change(uint8_t opcode) {
  return STACK_CHANGES[opcode];
}

static int64_t case_count(const uint8_t *code, uint32_t pc) {
  const uint8_t *operands = code + switch_operands(pc);
  int64_t second = (int32_t)u4_at(operands + 4);
  return code[pc] == OP_TABLESWITCH ? (int32_t)u4_at(operands + 8) - second + 1 : second;
}

uint32_t instruction_size(const uint8_t *code, uint32_t code_size, uint32_t pc) {
  uint8_t opcode = code[pc];
  int64_t size = opcode <= OP_JSR_W ? SIZES[opcode] : 0;
  if (opcode == OP_WIDE && pc + 1 < code_size && takes_local(code[pc + 1])) {
    size = code[pc + 1] == OP_IINC ? 6 : 4;
  } else if (is_switch(opcode)) {
    bool is_table = opcode == OP_TABLESWITCH;
    uint32_t cases = switch_operands(pc) + (is_table ? 12 : 8);
    if (cases > code_size || case_count(code, pc) < 0) return 0;
    size = cases - pc + case_count(code, pc) * (is_table ? 4 : 8);
  }
  return size <= code_size - pc ? (uint32_t)size : 0;
}

struct plain_instruction plain_instruction(const uint8_t *at) {
  if (*at == OP_WIDE) return (struct plain_instruction){at[1], u2_at(at + 2)};
  if (is_within(*at, OP_ILOAD_0, OP_ALOAD_3)) {
    return (struct plain_instruction){OP_ILOAD + (*at - OP_ILOAD_0) / 4, (*at - OP_ILOAD_0) % 4};
  }
  if (is_within(*at, OP_ISTORE_0, OP_ASTORE_3)) {
    return (struct plain_instruction){OP_ISTORE + (*at - OP_ISTORE_0) / 4, (*at - OP_ISTORE_0) % 4};
  }
  return (struct plain_instruction){*at, takes_local(*at) ? at[1] : 0};
}

uint32_t jump_count(const uint8_t *code, uint32_t pc) {
  if (is_switch(code[pc])) return 1 + (uint32_t)case_count(code, pc);
  return is_within(code[pc], OP_IFEQ, OP_JSR) || is_within(code[pc], OP_IFNULL, OP_JSR_W);
}

uint32_t jump_operand(const uint8_t *code, uint32_t pc, uint32_t jump) {
  if (!is_switch(code[pc])) return pc + 1;
  if (!jump) return switch_operands(pc);
  return switch_operands(pc) + (code[pc] == OP_TABLESWITCH ? 8 + 4 * jump : 4 + 8 * jump);
}

bool has_long_jumps(uint8_t opcode) {
  return is_switch(opcode) || opcode == OP_GOTO_W || opcode == OP_JSR_W;
}

int64_t jump_target(const uint8_t *code, uint32_t pc, uint32_t jump) {
  const uint8_t *at = code + jump_operand(code, pc, jump);
  return (int64_t)pc + (has_long_jumps(code[pc]) ? (int32_t)u4_at(at) : (int16_t)u2_at(at));
}

void put_local_instruction(struct output *out, enum opcode opcode, uint32_t local) {
  if (local < 4) {
    put_u1(out, opcode < OP_ISTORE ? OP_ILOAD_0 + (opcode - OP_ILOAD) * 4 + local
                                   : OP_ISTORE_0 + (opcode - OP_ISTORE) * 4 + local);
  } else if (local <= UINT8_MAX) {
    put_u1(out, opcode);
    put_u1(out, local);
  } else {
    put_u1(out, OP_WIDE);
    put_u1(out, opcode);
    put_u2(out, local);
  }
}
