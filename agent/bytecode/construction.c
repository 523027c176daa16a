// A constructor's one `return`, which is its last instruction, becomes
//
//   aload_0; created; return
//
// No other offset moves, so the handlers, stack maps and debug tables hold as they are. The probe
// has no guard: if it overflows the stack, the object is neither constructed nor counted.
#include "agent/bytecode/code.h"
#include "agent/bytecode/probe_class.h"

enum { CALL_SIZE = 3, PROBE_SIZE = 1 + CALL_SIZE };

static bool returns_only_at_end_with_this(const struct code *code) {
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    struct plain_instruction instruction = plain_instruction(code->bytes + pc);
    bool is_store = instruction.opcode >= OP_ISTORE && instruction.opcode <= OP_ASTORE;
    if (is_store && instruction.local == 0) return false;
    if (is_return(instruction.opcode))
      return instruction.opcode == OP_RETURN && pc + 1 == code->size;
  }
  return false;
}

// As when another agent redefines the class from the bytes that it was shown.
static bool has_probe(const struct code *code) {
  int64_t call = (int64_t)code->size - 1 - CALL_SIZE;
  return code_has_instruction(code, call) && code->bytes[call] == OP_INVOKESTATIC &&
         is_named(class_file_member(code->file, u2_at(code->bytes + call + 1)).holder,
                  COUNTER_CLASS);
}

bool code_put_with_construction_probe(struct code *code, struct attribute attribute) {
  if (!is_named(code->method->name, "<init>") || !code_survey(code) ||
      !code_find_delegation(code) || !returns_only_at_end_with_this(code)) {
    return false;
  }
  struct output *out = code->out;
  size_t body = begin_attribute(out, attribute.name_index);
  if (has_probe(code)) {
    put(out, attribute.body.at, attribute.body.left);
    end_attribute(out, body);
    return true;
  }
  if (code->size + PROBE_SIZE > UINT16_MAX) return code_refuse(code, OBSTACLE_CODE_TOO_LONG);
  if (code->max_stack == UINT16_MAX) return code_refuse(code, OBSTACLE_FRAME_TOO_LARGE);
  uint16_t probe = constants_probe(code->constants, CREATED);
  if (!probe) return code_refuse(code, OBSTACLE_CONSTANT_POOL_FULL);
  put_u2(out, code->max_stack + 1U);
  put_u2(out, code->max_locals);
  put_u4(out, code->size + PROBE_SIZE);
  put(out, code->bytes, code->size - 1);
  put_local_instruction(out, OP_ALOAD, 0);
  put_u1(out, OP_INVOKESTATIC);
  put_u2(out, probe);
  const uint8_t *from_return = code->bytes + code->size - 1;
  put(out, from_return, (size_t)(attribute.body.at + attribute.body.left - from_return));
  end_attribute(out, body);
  return true;
}
