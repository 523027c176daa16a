// Walks from a frame whose place is known exactly to the thread's root.
//
// For the thread that owns the stack, its signal handler included, or for one that then checks that
// the stack stood still. Every read is fault-safe, the stack pointer must rise and stay in the
// stack, and `steps_left` bounds the walk with its retries.
#ifndef DUNLIN_AGENT_HOTSPOT_WALK_H
#define DUNLIN_AGENT_HOTSPOT_WALK_H

#include "agent/hotspot/code_cache.h"
#include "agent/os/registers.h"
#include "agent/stack/raw_stack.h"

struct walk {
  struct raw_stack stack;
  uintptr_t thread;  // the JavaThread, or 0
  uintptr_t stack_end;
  long steps_left;
  bool java_only;  // leaves out stubs and native frames
};

enum walk_result {
  WALK_ON,  // nothing is decided yet
  WALK_ROOT,
  WALK_TRUNCATED,
  WALK_SUSPENDED,  // the rest is a virtual thread's, in the heap and out of reach
  WALK_LOST,
};

// 0 outside the stack.
uintptr_t walk_read(const struct walk *walk, uintptr_t address);

// These give WALK_ON or WALK_TRUNCATED.
enum walk_result walk_push(struct walk *walk, uint64_t word);
enum walk_result walk_push_interpreted(struct walk *walk, uintptr_t method, uintptr_t bcp);

// Pushes the frame of a compiled method or stub that is waiting at `pc`.
enum walk_result walk_push_waiting(struct walk *walk, const struct code *code, uintptr_t pc,
                                   uintptr_t sp);

// Where the thread left Java for the JVM or JNI code. Its sp is 0 when it has not.
struct frame_registers walk_last_java_frame(const struct walk *walk);

// Whether the thread's root is a Java method.
bool walk_has_java_below(const struct walk *walk);

// The callers of a complete interpreted frame, and of a frame that ends at `caller_sp`.
struct frame_registers walk_caller_of_interpreted(const struct walk *walk, uintptr_t fp);
struct frame_registers walk_caller_at(const struct walk *walk, uintptr_t caller_sp);

// The caller of a stub that keeps a frame pointer.
struct frame_registers walk_caller_of_stub(const struct walk *walk, uintptr_t fp);

// Pushes native frames. Gives WALK_ON when `frame` has reached generated code.
// `context` is the signal's when `frame` came from it, else NULL.
enum walk_result walk_native(struct walk *walk, struct frame_registers *frame,
                             const ucontext_t *context);

// Never gives WALK_ON.
enum walk_result walk_from(struct walk *walk, struct frame_registers frame);

#endif
