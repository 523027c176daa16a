#include "agent/hotspot/walk.h"

#include "agent/hotspot/continuation.h"
#include "agent/hotspot/frame_sizes.h"
#include "agent/hotspot/frame_x86_64.h"
#include "agent/hotspot/stub_names.h"
#include "agent/native/native.h"
#include "agent/os/safe_read.h"

uintptr_t walk_read(const struct walk *walk, uintptr_t address) {
  return address < walk->stack_end && address % WORD == 0 ? safe_read_u64(address) : 0;
}

enum walk_result walk_push(struct walk *walk, uint64_t word) {
  return raw_stack_push(&walk->stack, word) ? WALK_ON : WALK_TRUNCATED;
}

enum walk_result walk_push_interpreted(struct walk *walk, uintptr_t method, uintptr_t bcp) {
  __builtin_prefetch((const void *)(method + layout.method.const_method));
  if (!raw_stack_push(&walk->stack, raw_pointer_word(RAW_INTERPRETED, method, 0))) {
    return WALK_TRUNCATED;
  }
  walk->stack.words[walk->stack.size++] = raw_word(RAW_METHOD_CHECK, bcp);
  return WALK_ON;
}

enum walk_result walk_push_waiting(struct walk *walk, const struct code *code, uintptr_t pc,
                                   uintptr_t sp) {
  if (!code->is_method) {
    return walk->java_only ? WALK_ON : walk_push(walk, code_word(RAW_STUB, 0, pc));
  }
  if (code_is_deopt_handler(code, pc)) {
    uintptr_t original = code_original_pc(code, sp);
    if (original < code->blob || original >= pc) {
      return walk_push(walk, code_word(RAW_COMPILED_EDGE, code->compile_id, pc));
    }
    pc = original;
  }
  return walk_push(walk, code_word(RAW_COMPILED, code->compile_id, pc));
}

static struct frame_registers read_anchor(uintptr_t anchor) {
  struct frame_registers frame = {
      .pc = safe_read_u64(anchor + layout.anchor.pc),
      .sp = safe_read_u64(anchor + layout.anchor.sp),
      .fp = safe_read_u64(anchor + layout.anchor.fp),
  };
  if (frame.sp && !frame.pc) frame.pc = safe_read_u64(frame.sp - WORD);
  return frame;
}

struct frame_registers walk_last_java_frame(const struct walk *walk) {
  return walk->thread ? read_anchor(walk->thread + layout.thread.anchor)
                      : (struct frame_registers){0};
}

bool walk_has_java_below(const struct walk *walk) {
  enum { THREAD_IN_JAVA = 8 };
  return walk_last_java_frame(walk).sp ||
         (walk->thread && safe_read_u32(walk->thread + layout.thread.state) == THREAD_IN_JAVA);
}

struct frame_registers walk_caller_at(const struct walk *walk, uintptr_t caller_sp) {
  uintptr_t fp = caller_sp - FRAME_CALLER_SP;
  return (struct frame_registers){
      .pc = walk_read(walk, fp + FRAME_RETURN_ADDRESS),
      .sp = caller_sp,
      .fp = walk_read(walk, fp + FRAME_SAVED_FP),
  };
}

struct frame_registers walk_caller_of_interpreted(const struct walk *walk, uintptr_t fp) {
  struct frame_registers caller = walk_caller_at(walk, fp + FRAME_CALLER_SP);
  // The callee's locals extended the caller's frame, so its own sp was saved apart.
  caller.sp = walk_read(walk, fp + INTERPRETER_CALLER_SP);
  return caller;
}

struct frame_registers walk_caller_of_stub(const struct walk *walk, uintptr_t fp) {
  struct frame_registers caller = walk_caller_at(walk, fp + FRAME_CALLER_SP);
  // A compiled method's entry barrier puts this cookie below its return address.
  if (caller.pc == UINTPTR_MAX) {
    caller.pc = walk_read(walk, caller.sp);
    caller.sp += WORD;
  }
  return caller;
}

enum walk_result walk_native(struct walk *walk, struct frame_registers *frame,
                             const ucontext_t *context) {
  struct native_cursor cursor = {
      .frame = *frame, .stack_end = walk->stack_end, .interrupted = context, .context = context};
  while (!code_cache_holds(cursor.frame.pc)) {
    if (--walk->steps_left < 0) return WALK_LOST;
    *frame = cursor.frame;
    native_site site;
    enum native_step step = native_step(&cursor, &site);
    if (!walk->java_only && walk_push(walk, raw_word(RAW_NATIVE, site)) != WALK_ON) {
      return WALK_TRUNCATED;
    }
    if (step != NATIVE_STEPPED) return step == NATIVE_ROOT ? WALK_ROOT : WALK_LOST;
  }
  *frame = cursor.frame;
  return WALK_ON;
}

// An entry frame is where the JVM or JNI code called Java. Its call wrapper holds the Java frame
// before that, so the walk goes on even where the native frames between them cannot be unwound.
static enum walk_result step_entry(struct walk *walk, struct frame_registers *frame) {
  uintptr_t wrapper = walk_read(walk, frame->fp + ENTRY_FRAME_CALL_WRAPPER);
  if (frame->fp < frame->sp || wrapper <= frame->fp || wrapper >= walk->stack_end) return WALK_LOST;
  struct frame_registers earlier = read_anchor(wrapper + layout.anchor.in_call_wrapper);
  if (!earlier.sp) return WALK_ROOT;
  enum walk_result result = WALK_ON;
  if (!walk->java_only) {
    struct frame_registers native = walk_caller_at(walk, frame->fp + FRAME_CALLER_SP);
    result = walk_native(walk, &native, NULL);
    if (result == WALK_LOST || result == WALK_ROOT) {
      result = walk_push(walk, raw_word(RAW_MARK, MARK_NATIVE_CODE));
    }
  }
  *frame = earlier;
  return result;
}

static enum walk_result step_interpreted(struct walk *walk, struct frame_registers *frame) {
  uintptr_t fp = frame->fp;
  if (fp < frame->sp || fp >= walk->stack_end) return WALK_LOST;
  *frame = walk_caller_of_interpreted(walk, fp);
  return walk_push_interpreted(walk, walk_read(walk, fp + INTERPRETER_METHOD),
                               walk_read(walk, fp + interpreter_bcp_slot()));
}

static enum walk_result step_generated(struct walk *walk, struct frame_registers *frame) {
  struct code code;
  if (frame_sizes_get(frame->pc, &code)) {
    uint64_t word = code_word(RAW_COMPILED, code.compile_id, frame->pc);
    *frame = walk_caller_at(walk, frame->sp + code.frame_size);
    return walk_push(walk, word);
  }
  if (!code_find(frame->pc, &code)) return WALK_LOST;
  if (code.is_method && !code_is_deopt_handler(&code, frame->pc)) frame_sizes_put(frame->pc, &code);
  if (!code.frame_size && (code.is_method || frame->fp < frame->sp)) return WALK_LOST;
  enum walk_result result = walk_push_waiting(walk, &code, frame->pc, frame->sp);
  *frame = code.frame_size ? walk_caller_at(walk, frame->sp + code.frame_size)
                           : walk_caller_of_stub(walk, frame->fp);
  // Among stubs, only a foreign function's upcall is called by native code.
  bool from_native = !code.is_method && frame->pc && !code_cache_holds(frame->pc);
  return result == WALK_ON && from_native ? walk_native(walk, frame, NULL) : result;
}

static enum walk_result step(struct walk *walk, struct frame_registers *frame) {
  if (frame->pc == layout.call_stub_return) return step_entry(walk, frame);
  if (interpreter_holds(frame->pc)) return step_interpreted(walk, frame);
  if (!code_cache_holds(frame->pc)) return WALK_LOST;
  if (stub_is_return_barrier(frame->pc)) return continuation_walk(walk);
  return step_generated(walk, frame);
}

enum walk_result walk_from(struct walk *walk, struct frame_registers frame) {
  while (--walk->steps_left >= 0 && frame.sp < walk->stack_end) {
    uintptr_t sp = frame.sp;
    enum walk_result result = step(walk, &frame);
    if (result != WALK_ON) return result;
    if (frame.sp <= sp) break;
  }
  return WALK_LOST;
}
