// PROBES_OF_WAITING. With T for the token's local and R for the one after it, the new code is:
//
//   aload_0; aload_1 or aconst_null; begin; goto L; ENTRY GUARD: pop; lconst_0; L: lstore T
//   the old instructions, with
//     before a return:  store R; lload T; end; load R
//   LAST RESORT:   astore R; lload T; end; aload R; athrow
//   THROW GUARD:   pop; lload T; putstatic abandoned; aload R; athrow
//   RETURN GUARD:  pop; lload T; putstatic abandoned; load R; return
//
// At `begin` the thread may be in the lock's queue already, and at `end` it may hold the lock. So
// each call has a guard, which needs no stack, and the method goes on as it would have.
#include "agent/bytecode/code.h"
#include "agent/bytecode/descriptor.h"

enum { GOTO_SIZE = 3, ENTRY_GUARD_SIZE = 2 };

static uint32_t result_local(const struct code *code) {
  return code->max_locals + 2U;
}

// False for a result that no lock's method has.
static bool read_descriptor(struct code *code, bool *starts_with_reference) {
  struct text rest = code->method->descriptor;
  if (!code_spend(code, rest.size) || !take_mark(&rest, '(')) return false;
  struct text first = take_type(&rest);
  *starts_with_reference = first.size > 1;
  take_slots(&rest);
  if (!take_mark(&rest, ')') || rest.size != 1) return false;
  char result = *rest.bytes;
  code->waiting.return_opcode = result == 'V' ? OP_RETURN : result == 'J' ? OP_LRETURN : OP_IRETURN;
  return result && strchr("VJIZ", result);
}

static bool put_entry(struct code *code, bool starts_with_reference) {
  put_local_instruction(code->out, OP_ALOAD, 0);
  if (starts_with_reference) {
    put_local_instruction(code->out, OP_ALOAD, 1);
  } else {
    put_u1(code->out, OP_ACONST_NULL);
  }
  if (!code_put_use(code, OP_INVOKESTATIC, BEGIN)) return false;
  put_u1(code->out, OP_GOTO);
  put_u2(code->out, GOTO_SIZE + ENTRY_GUARD_SIZE);
  code->waiting.entry_guard = code_offset(code);
  put_u1(code->out, OP_POP);
  put_u1(code->out, OP_LCONST_0);
  code->waiting.after_entry_guard = code_offset(code);
  put_local_instruction(code->out, OP_LSTORE, code->max_locals);
  return true;
}

// `for_int` is OP_ILOAD or OP_ISTORE, and `leaving` is a return or OP_ATHROW.
static void move_result(struct code *code, enum opcode for_int, uint8_t leaving) {
  if (leaving == OP_RETURN) return;
  int kind = leaving == OP_ATHROW ? OP_ALOAD - OP_ILOAD : leaving - OP_IRETURN;
  put_local_instruction(code->out, (enum opcode)(for_int + kind), result_local(code));
}

static uint32_t end_of_call_before(const struct code *code, uint32_t at, uint8_t leaving) {
  return leaving == OP_RETURN ? at : at - local_instruction_size(result_local(code));
}

static bool put_end(struct code *code, uint8_t leaving) {
  move_result(code, OP_ISTORE, leaving);
  if (!code_put_with_token(code, OP_INVOKESTATIC, END)) return false;
  move_result(code, OP_ILOAD, leaving);
  return true;
}

static bool put_guard(struct code *code, uint32_t *place, uint8_t leaving) {
  *place = code_offset(code);
  put_u1(code->out, OP_POP);
  if (!code_put_with_token(code, OP_PUTSTATIC, ABANDONED)) return false;
  move_result(code, OP_ILOAD, leaving);
  put_u1(code->out, leaving);
  return true;
}

bool waiting_put_instructions(struct code *code) {
  struct waiting *waiting = &code->waiting;
  bool starts_with_reference, returns = false;
  if (code->method->access & ACCESS_STATIC || is_named(code->method->name, "<init>") ||
      !read_descriptor(code, &starts_with_reference) || !put_entry(code, starts_with_reference)) {
    return false;
  }
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    code->spots[pc].start = code_offset(code);
    if (is_return(code->bytes[pc])) {
      if (code->bytes[pc] != waiting->return_opcode || !put_end(code, code->bytes[pc]))
        return false;
      returns = true;
    }
    code_put_old_instruction(code, pc);
  }
  struct spot *end = &code->spots[code->size];
  end->start = end->at = code->last_resort[REGION_ORDINARY] = code_offset(code);
  if (!put_end(code, OP_ATHROW)) return false;
  put_u1(code->out, OP_ATHROW);
  return put_guard(code, &waiting->throw_guard, OP_ATHROW) &&
         (!returns || put_guard(code, &waiting->return_guard, waiting->return_opcode)) &&
         !code->out->has_failed;
}

void waiting_put_guard_entries(struct code *code) {
  const struct waiting *waiting = &code->waiting;
  code_put_guard_entry(code, waiting->entry_guard - GOTO_SIZE, waiting->entry_guard);
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    if (!is_return(code->bytes[pc])) continue;
    code_put_guard_entry(code, end_of_call_before(code, code->spots[pc].at, code->bytes[pc]),
                         waiting->return_guard);
  }
  code_put_guard_entry(code, end_of_call_before(code, waiting->throw_guard - 1, OP_ATHROW),
                       waiting->throw_guard);
}
