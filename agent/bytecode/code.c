#include "agent/bytecode/code.h"

#include <stdlib.h>

#include "agent/bytecode/probe_class.h"

enum { LONGEST_PLAIN_RETHROW = 8 };
enum { WORK_PER_METHOD = 1 << 15, WORK_PER_BYTE = 256 };

static void find_first_line(struct class_method *method, struct input in, uint32_t *lowest_pc) {
  for (uint32_t left = take_u2(&in); left && !in.has_failed; left--) {
    uint16_t pc = take_u2(&in), line = take_u2(&in);
    if (pc >= *lowest_pc || in.has_failed) continue;
    *lowest_pc = pc;
    method->first_line = line;
  }
}

bool code_read(struct code *code, struct input body) {
  code->obstacle = OBSTACLE_UNUSUAL_CODE;
  code->work_left = WORK_PER_METHOD + WORK_PER_BYTE * (int64_t)body.left;
  code->max_stack = take_u2(&body);
  code->max_locals = take_u2(&body);
  code->size = take_u4(&body);
  code->bytes = take(&body, code->size);
  code->handler_count = take_u2(&body);
  code->handlers = take(&body, 8 * (size_t)code->handler_count);
  code->attribute_count = take_u2(&body);
  code->attributes = body;
  uint32_t lowest_pc = UINT32_MAX;
  for (uint32_t left = code->attribute_count; left && !body.has_failed; left--) {
    struct attribute attribute = take_attribute(code->file, &body);
    if (is_named(attribute.name, "LineNumberTable")) {
      find_first_line(code->method, attribute.body, &lowest_pc);
    } else if (is_named(attribute.name, "StackMapTable")) {
      if (code->stack_map.name_index) return false;
      code->stack_map = attribute;
    }
  }
  return is_used_up(&body) && code->size && code->size <= UINT16_MAX;
}

static bool calls_probe(const struct code *code, uint32_t pc) {
  return code->bytes[pc] == OP_INVOKESTATIC &&
         is_named(class_file_member(code->file, u2_at(code->bytes + pc + 1)).holder,
                  code->style == PROBES_OF_WAITING ? LOCK_CLASS : PROBE_CLASS);
}

static bool survey_instructions(struct code *code) {
  uint32_t last = 0;
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    code->spots[pc].size = (uint16_t)instruction_size(code->bytes, code->size, pc);
    if (!code->spots[pc].size) return false;
    if (calls_probe(code, pc)) return code_refuse(code, OBSTACLE_ALREADY_PROBED);
    last = pc;
  }
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    for (uint32_t jump = jump_count(code->bytes, pc); jump--;) {
      if (!code_has_instruction(code, jump_target(code->bytes, pc, jump))) return false;
      code->has_jumps = true;
    }
  }
  // Without stack maps, code that is never reached may end anyhow. Old compilers left such ends.
  return !goes_on(plain_instruction(code->bytes + last).opcode) ||
         code->file->major_version <= FIRST_VERSION_WITH_STACK_MAPS;
}

// As at the end of `synchronized`. The next handler's probe comes at once, so it needs none.
static bool only_throws_again(const struct code *code, uint32_t pc) {
  for (int step = 0; step < LONGEST_PLAIN_RETHROW && pc < code->size; step++) {
    uint8_t opcode = plain_instruction(code->bytes + pc).opcode;
    if (opcode != OP_ALOAD && opcode != OP_ASTORE && opcode != OP_MONITOREXIT) {
      return opcode == OP_ATHROW;
    }
    pc += code->spots[pc].size;
  }
  return false;
}

static bool survey_handlers(struct code *code) {
  for (uint32_t i = 0; i < code->handler_count; i++) {
    struct handler handler = code_handler(code, i);
    if (handler.from >= handler.to || !code_has_instruction(code, handler.from) ||
        !code_has_boundary(code, handler.to) || !code_has_instruction(code, handler.target)) {
      return false;
    }
    code->spots[handler.from].handlers++;
    code->spots[handler.to].handlers--;
    if (code->style != PROBES_OF_WAITING && !only_throws_again(code, handler.target)) {
      code->spots[handler.target].resumes = code->has_guards = true;
    }
  }
  for (uint32_t pc = 1; pc <= code->size; pc++) {
    code->spots[pc].handlers += code->spots[pc - 1].handlers;
  }
  return true;
}

bool code_survey(struct code *code) {
  code->spots = calloc(code->size + 1, sizeof *code->spots);
  if (!code->spots) code->out->has_failed = true;
  return code->spots && survey_instructions(code) && survey_handlers(code);
}
