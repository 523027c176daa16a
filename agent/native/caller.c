#include "agent/native/caller.h"

#include "agent/native/expression.h"
#include "agent/native/frame_access.h"

static enum native_step move_to(struct native_cursor *cursor, struct frame_registers caller) {
  if (!caller.pc || caller.sp <= cursor->frame.sp || caller.sp > cursor->stack_end) {
    return NATIVE_LOST;
  }
  cursor->frame = caller;
  cursor->interrupted = false;
  return NATIVE_STEPPED;
}

static uintptr_t words(unsigned count) {
  return (uintptr_t)count * ARCH_WORD;
}

static enum native_step leave_frame(struct native_cursor *cursor, uintptr_t cfa,
                                    unsigned fp_words) {
  struct frame_registers caller = {.sp = cfa, .fp = cursor->frame.fp};
  if (!frame_word(cursor, cfa - words(1), &caller.pc) ||
      (fp_words && !frame_word(cursor, cfa - words(fp_words), &caller.fp))) {
    return NATIVE_LOST;
  }
  return move_to(cursor, caller);
}

static void forget_other_registers(struct native_cursor *cursor) {
  cursor->context = NULL;
  cursor->spare_saved_at = 0;
}

enum native_step caller_by_link(struct native_cursor *cursor) {
  forget_other_registers(cursor);
  return leave_frame(cursor, cursor->frame.fp + words(2), 2);
}

enum native_step caller_by_frame_pointer(struct native_cursor *cursor) {
  struct frame_registers frame = cursor->frame;
  enum frame_shape shape = FRAME_LINKED;
  uintptr_t top_of_stack;
  if (cursor->interrupted && frame_word(cursor, frame.sp, &top_of_stack)) {
    shape = arch_frame_shape(&frame, top_of_stack);
  }
  forget_other_registers(cursor);
  if (shape == FRAME_ABSENT) return leave_frame(cursor, frame.sp + words(1), 0);
  uintptr_t record = shape == FRAME_FP_PUSHED ? frame.sp : frame.fp;
  return record < frame.sp ? NATIVE_LOST : leave_frame(cursor, record + words(2), 2);
}

enum native_step caller_by_rule(struct native_cursor *cursor, struct rule rule) {
  if (rule.kind == RULE_ROOT) return NATIVE_ROOT;
  if (rule.kind == RULE_NO_CFI) return caller_by_frame_pointer(cursor);
  uintptr_t base = rule.kind == RULE_FROM_FP ? cursor->frame.fp : cursor->frame.sp;
  uintptr_t cfa = base + words(rule.cfa_words);
  enum native_step result = leave_frame(cursor, cfa, rule.fp_words);
  if (result == NATIVE_STEPPED && rule.spare_words) {
    cursor->spare_saved_at = cfa - words(rule.spare_words);
  }
  return result;
}

static uintptr_t displaced(uintptr_t base, int32_t distance) {
  return base + (uintptr_t)(intptr_t)distance;
}

static bool find_cfa(const struct native_cursor *cursor, const struct cfi_frame *frame,
                     uintptr_t *cfa) {
  struct cfi_rule rule = frame->row.cfa;
  if (rule.kind == CFI_IS_EXPRESSION) {
    return expression_evaluate(cursor, displaced(frame->fde, rule.operand), 0, cfa);
  }
  if (rule.kind != CFI_IN_REGISTER || !frame_register(cursor, (uint64_t)rule.operand, cfa)) {
    return false;
  }
  *cfa = displaced(*cfa, frame->row.cfa_offset);
  return true;
}

static bool is_in_memory(struct cfi_rule rule) {
  return rule.kind == CFI_AT_OFFSET || rule.kind == CFI_AT_EXPRESSION;
}

// Gives a saved register's address if it is in memory, and otherwise its value.
static bool locate(const struct native_cursor *cursor, const struct cfi_frame *frame,
                   struct cfi_rule rule, uintptr_t cfa, uintptr_t *result) {
  switch (rule.kind) {
    case CFI_AT_OFFSET:
    case CFI_IS_OFFSET:
      *result = displaced(cfa, rule.operand);
      return true;
    case CFI_AT_EXPRESSION:
    case CFI_IS_EXPRESSION:
      return expression_evaluate(cursor, displaced(frame->fde, rule.operand), cfa, result);
    case CFI_IN_REGISTER:
      return frame_register(cursor, (uint64_t)rule.operand, result);
    default:
      return false;
  }
}

static bool recover_pc(const struct native_cursor *cursor, const struct cfi_frame *frame,
                       struct frame_registers *caller) {
  struct cfi_rule rule = frame->row.saved[CFI_PC];
  return locate(cursor, frame, rule, caller->sp, &caller->pc) &&
         (!is_in_memory(rule) || frame_word(cursor, caller->pc, &caller->pc));
}

static bool recover_fp(const struct native_cursor *cursor, const struct cfi_frame *frame,
                       struct frame_registers *caller) {
  struct cfi_rule rule = frame->row.saved[CFI_FP];
  caller->fp = cursor->frame.fp;
  if (rule.kind == CFI_UNCHANGED || rule.kind == CFI_UNDEFINED) return true;
  uintptr_t place;
  if (!locate(cursor, frame, rule, caller->sp, &place)) return false;
  if (!is_in_memory(rule)) {
    caller->fp = place;
    return true;
  }
  // In a realigned frame gcc says "saved where fp points", and goes on saying so after fp has been
  // restored. It then points outside this frame.
  bool restored = rule.kind == CFI_AT_EXPRESSION && cursor->interrupted &&
                  (place >= caller->sp || !frame_holds_word(cursor, place));
  return restored || frame_word(cursor, place, &caller->fp);
}

enum native_step caller_by_cfi(struct native_cursor *cursor, const struct cfi_frame *frame) {
  struct frame_registers caller;
  if (!find_cfa(cursor, frame, &caller.sp) || !recover_pc(cursor, frame, &caller) ||
      !recover_fp(cursor, frame, &caller)) {
    return NATIVE_LOST;
  }
  struct cfi_rule spare = frame->row.saved[CFI_SPARE];
  uintptr_t spare_at = 0;
  bool spare_is_saved = is_in_memory(spare) && locate(cursor, frame, spare, caller.sp, &spare_at) &&
                        frame_holds_word(cursor, spare_at);
  const ucontext_t *restored_context = arch_trampoline_context(&cursor->frame);
  if (move_to(cursor, caller) == NATIVE_LOST) return NATIVE_LOST;

  if (spare_is_saved) {
    cursor->spare_saved_at = spare_at;
  } else if (spare.kind != CFI_UNCHANGED) {
    forget_other_registers(cursor);
  }
  if (frame->is_signal_trampoline) {
    cursor->interrupted = true;
    cursor->context = restored_context;
  }
  return NATIVE_STEPPED;
}
