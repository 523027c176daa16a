#include "agent/hotspot/hotspot.h"

#include <dlfcn.h>
#include <pthread.h>

#include "agent/hotspot/heap.h"
#include "agent/hotspot/humongous.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/method_identity.h"
#include "agent/hotspot/top_frame.h"
#include "agent/os/safe_read.h"

enum { SPARE_STEPS = 1024, LARGEST_STACK = 1 << 30 };

bool hotspot_prepare(JavaVM *vm) {
  vm_structs_open((const void *)(*vm)->GetEnv);
  // Without it, compiled code is described only at calls, and inlined methods get each other's
  // time.
  bool *describe_everything = vm_flag("DebugNonSafepoints");
  if (describe_everything && vm_flag_is_default("DebugNonSafepoints")) *describe_everything = true;

  // -Xcheck:jni complains of a handler in front of the JVM's, and libjsig would put ours behind it.
  bool handlers_are_watched =
      vm_flag_is_on("CheckJNICalls") || dlsym(RTLD_DEFAULT, "JVM_begin_signal_setting");
  return safe_read_start(handlers_are_watched ? SAFE_READ_BY_KERNEL : SAFE_READ_BY_RECOVERY);
}

const char *hotspot_start(JNIEnv *jni, jobject thread) {
  const char *missing = layout_load();
  if (!java_thread_start(jni, thread)) return "the current thread";
  if (missing) return missing;
  heap_learn_layout();
  humongous_learn_layout();
  return NULL;
}

// glibc keeps a thread's descriptor at the top of its stack, except for the first thread's.
static uintptr_t native_stack_end(uintptr_t sp) {
  uintptr_t descriptor = (uintptr_t)pthread_self();
  return descriptor - sp < LARGEST_STACK ? descriptor : sp + LARGEST_STACK;
}

static struct walk walk_begin(const struct raw_stack *stack, uintptr_t thread, uintptr_t sp) {
  uintptr_t stack_base = thread ? safe_read_u64(thread + layout.thread.stack_base) : 0;
  return (struct walk){
      .stack = *stack,
      .thread = thread,
      .stack_end = stack_base - sp < LARGEST_STACK ? stack_base : native_stack_end(sp),
      .steps_left = 2 * (long)stack->frames_left + SPARE_STEPS,
  };
}

static struct raw_stack walk_end(struct walk *walk, enum walk_result result) {
  method_identify_all(walk->stack.words, walk->stack.size);
  if (result == WALK_TRUNCATED) raw_stack_end_with(&walk->stack, MARK_TRUNCATED);
  if (result == WALK_SUSPENDED) raw_stack_end_with(&walk->stack, MARK_SUSPENDED_FRAMES);
  if (result == WALK_LOST) raw_stack_end_with(&walk->stack, MARK_CALLER);
  return walk->stack;
}

// Leaves the stack as it was when the walk is lost.
static enum walk_result try_last_java_frame(struct walk *walk, uintptr_t above) {
  struct frame_registers frame = walk_last_java_frame(walk);
  if (!frame.sp || frame.sp < above) return WALK_LOST;
  struct raw_stack before = walk->stack;
  enum walk_result result = walk_from(walk, frame);
  if (result == WALK_LOST) walk->stack = before;
  return result;
}

static enum walk_result walk_from_native(struct walk *walk, struct frame_registers frame,
                                         const ucontext_t *context) {
  uintptr_t sp = frame.sp;
  enum walk_result native = walk_native(walk, &frame, context);
  if (native == WALK_TRUNCATED) return native;
  if (native != WALK_ON) {
    bool is_whole = native == WALK_ROOT && !walk_last_java_frame(walk).sp;
    if (is_whole || !walk_has_java_below(walk)) return native;
    if (walk_push(walk, raw_word(RAW_MARK, MARK_NATIVE_CODE)) != WALK_ON) return WALK_TRUNCATED;
  }
  enum walk_result result = try_last_java_frame(walk, sp);
  if (result != WALK_LOST) return result;
  // Generated code calls short functions without leaving Java.
  return native == WALK_ON ? top_frame_walk(walk, frame, NULL) : top_frame_search(walk, frame);
}

void hotspot_walk_interrupted(const ucontext_t *context, struct raw_stack *stack) {
  struct frame_registers frame = registers_of(context);
  struct walk walk = walk_begin(stack, java_thread_current(), frame.sp);
  enum walk_result result;
  if (!code_cache_holds(frame.pc)) {
    result = walk_from_native(&walk, frame, context);
  } else if ((result = top_frame_walk(&walk, frame, context)) == WALK_LOST) {
    result = try_last_java_frame(&walk, frame.sp);
  }
  *stack = walk_end(&walk, result);
}

void hotspot_walk_caller(struct raw_stack *stack) {
  struct walk walk =
      walk_begin(stack, java_thread_current(), (uintptr_t)__builtin_frame_address(0));
  walk.java_only = true;
  struct frame_registers frame = walk_last_java_frame(&walk);
  *stack = walk_end(&walk, frame.sp ? walk_from(&walk, frame) : WALK_ROOT);
}

void hotspot_walk_other(uintptr_t thread, struct raw_stack *stack) {
  struct frame_registers frame = walk_last_java_frame(&(struct walk){.thread = thread});
  struct walk walk = walk_begin(stack, thread, frame.sp);
  *stack = walk_end(&walk, frame.sp ? walk_from(&walk, frame) : WALK_LOST);
}

void hotspot_walk_hooked(struct frame_registers caller, struct raw_stack *stack) {
  struct walk walk = walk_begin(stack, java_thread_current(), caller.sp);
  *stack = walk_end(&walk, walk_from_native(&walk, caller, NULL));
}

void hotspot_walk_native(struct frame_registers frame, const ucontext_t *context,
                         struct raw_stack *stack) {
  struct walk walk = walk_begin(stack, 0, frame.sp);
  enum walk_result result = walk_native(&walk, &frame, context);
  *stack = walk_end(&walk, result == WALK_ON ? WALK_LOST : result);
}
