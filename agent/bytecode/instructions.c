// Writes the new code, as code.h draws it.
#include "agent/bytecode/code.h"
#include "agent/bytecode/probe_class.h"

// HotSpot's HugeMethodLimit: it only interprets what is longer.
enum { LONGEST_COMPILED = 8000 };
// Widening one jump can put another out of reach.
enum { MOST_ROUNDS = 8 };

bool code_put_use(struct code *code, enum opcode opcode, enum probe probe) {
  uint16_t constant = constants_probe(code->constants, probe);
  put_u1(code->out, opcode);
  put_u2(code->out, constant);
  return constant || code_refuse(code, OBSTACLE_CONSTANT_POOL_FULL);
}

bool code_put_with_token(struct code *code, enum opcode opcode, enum probe probe) {
  put_local_instruction(code->out, OP_LLOAD, code->max_locals);
  return code_put_use(code, opcode, probe);
}

static bool put_probe(struct code *code, enum probe probe) {
  return code_put_with_token(code, OP_INVOKESTATIC, probe);
}

static bool put_entry(struct code *code) {
  static const uint8_t no_id[] = {OP_SIPUSH, 0, 0, OP_SIPUSH, 0, 0};
  put(code->out, no_id, sizeof no_id);
  if (!code_put_use(code, OP_INVOKESTATIC, ENTER)) return false;
  put_local_instruction(code->out, OP_LSTORE, code->max_locals);
  return true;
}

void code_set_id(struct code *code, uint32_t id) {
  uint32_t mask = (1U << PROBE_ID_PART_BITS) - 1;
  patch_u2(code->out, code->position + 1, id >> PROBE_ID_PART_BITS & mask);
  patch_u2(code->out, code->position + 4, id & mask);
}

// The `goto` is there because C1 refuses code that falls into a handler.
static bool put_guarded_resumed(struct code *code) {
  static const uint8_t guard[] = {OP_GOTO, 0, AFTER_GUARD_DISTANCE, OP_POP};
  put_local_instruction(code->out, OP_ASTORE, code->max_locals + 2U);
  if (!put_probe(code, RESUMED)) return false;
  put(code->out, guard, sizeof guard);
  put_local_instruction(code->out, OP_ALOAD, code->max_locals + 2U);
  return true;
}

uint32_t code_end_of_resumed(const struct code *code, const struct spot *spot) {
  return spot->start + local_instruction_size(code->max_locals + 2U) +
         local_instruction_size(code->max_locals) + 3;
}

void code_put_old_instruction(struct code *code, uint32_t pc) {
  struct spot *spot = &code->spots[pc];
  spot->at = code_offset(code);
  // A line may start inside an instruction.
  for (uint32_t i = 1; i < spot->size; i++) spot[i].start = spot[i].at = spot->at + 1;
  uint8_t opcode = code->bytes[pc];
  if (spot->is_widened) {
    put_u1(code->out, opcode == OP_GOTO ? OP_GOTO_W : OP_JSR_W);
    put_u4(code->out, 0);
  } else if (is_switch(opcode)) {
    put_u1(code->out, opcode);
    put(code->out, "\0\0", switch_operands(spot->at) - spot->at - 1);
    put(code->out, code->bytes + switch_operands(pc), pc + spot->size - switch_operands(pc));
  } else {
    put(code->out, code->bytes + pc, spot->size);
  }
}

static bool put_with_probes(struct code *code, uint32_t pc) {
  struct spot *spot = &code->spots[pc];
  spot->start = code_offset(code);
  if (spot->resumes && !put_guarded_resumed(code)) return false;
  if (is_return(code->bytes[pc]) && !put_probe(code, EXIT)) return false;
  if (spot->has_delegation_probes && !put_probe(code, DELEGATING)) return false;
  code_put_old_instruction(code, pc);
  return !spot->has_delegation_probes || put_probe(code, RESUMED);
}

// A region where nothing can throw goes without a last resort, to stay small enough for inlining.
static bool put_all(struct code *code) {
  bool can_throw[REGION_COUNT] = {false};
  if (!put_entry(code)) return false;
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    const struct spot *spot = &code->spots[pc];
    if (!put_with_probes(code, pc)) return false;
    if (spot->handlers || (!spot->delegates && !is_harmless(code->bytes[pc]))) {
      can_throw[spot->region] = true;
    }
  }
  code->spots[code->size].start = code->spots[code->size].at = code_offset(code);
  for (int region = REGION_UNINITIALIZED; region < REGION_COUNT; region++) {
    if (!can_throw[region]) continue;
    code->last_resort[region] = code_offset(code);
    if (!put_probe(code, THROWN)) return false;
    put_u1(code->out, OP_ATHROW);
  }
  return !code->out->has_failed;
}

// A conditional jump has no long form, and a way round it would need a stack map frame that the
// class does not give.
static bool aim_jumps(struct code *code, bool *has_widened) {
  const uint8_t *new_code = code->out->bytes + code->position;
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    struct spot *spot = &code->spots[pc];
    for (uint32_t jump = jump_count(code->bytes, pc); jump--;) {
      uint32_t target = code->spots[jump_target(code->bytes, pc, jump)].start;
      int32_t distance = (int32_t)target - (int32_t)spot->at;
      size_t operand = code->position + jump_operand(new_code, spot->at, jump);
      if (has_long_jumps(new_code[spot->at])) {
        patch_u4(code->out, operand, (uint32_t)distance);
      } else if (distance >= INT16_MIN && distance <= INT16_MAX) {
        patch_u2(code->out, operand, (uint32_t)distance);
      } else if (code->bytes[pc] == OP_GOTO || code->bytes[pc] == OP_JSR) {
        spot->is_widened = *has_widened = true;
      } else {
        return false;
      }
    }
  }
  return true;
}

bool code_put_instructions(struct code *code) {
  put_u4(code->out, 0);
  code->position = code->out->size;
  for (int round = 0; round < MOST_ROUNDS; round++) {
    code->out->size = code->position;
    bool is_put = code->style == PROBES_OF_WAITING ? waiting_put_instructions(code) : put_all(code);
    if (!is_put) return false;
    uint32_t size = code_offset(code);
    if (size > UINT16_MAX) return code_refuse(code, OBSTACLE_CODE_TOO_LONG);
    if (size > LONGEST_COMPILED && code->size <= LONGEST_COMPILED) {
      return code_refuse(code, OBSTACLE_COMPILE_LIMIT);
    }
    patch_u4(code->out, code->position - 4, size);
    bool has_widened = false;
    if (!aim_jumps(code, &has_widened)) break;
    if (!has_widened) return true;
  }
  return code_refuse(code, OBSTACLE_BRANCH_TOO_FAR);
}
