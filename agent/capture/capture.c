#include "agent/capture/capture.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

#include "agent/capture/fallback.h"
#include "agent/capture/self_check.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/innermost.h"
#include "agent/hotspot/java_thread.h"
#include "agent/jvm/jvm.h"
#include "agent/native/native.h"
#include "agent/os/clock.h"
#include "lockfree/pool.h"

enum { FEWEST_BUFFERS = 2, MOST_BUFFERS = 1024 };

// How long the events that only start-up needs stay on.
static const int64_t START_UP = 3 * SECOND;

static struct pool *buffers;
static uint32_t depth_limit;
static bool reads_memory;
static const char *missing_from_layout;
static atomic_bool uses_fallback;
static char fallback_reason[160];
static _Atomic(int64_t) start_up_ends;  // 0 afterwards
static struct check_schedule class_loads;
static struct check_schedule callbacks;

static size_t buffer_size(void) {
  return raw_stack_capacity(depth_limit) * sizeof(uint64_t);
}

void capture_prepare(JavaVM *vm) {
  reads_memory = hotspot_prepare(vm);
  jvm_set_event(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, true);
}

void capture_learn_layout(JNIEnv *jni) {
  jthread thread = NULL;
  (*jvmti)->GetCurrentThread(jvmti, &thread);
  if (reads_memory) missing_from_layout = hotspot_start(jni, thread);
}

void capture_find_libraries(size_t memory) {
  if (reads_memory && native_start(memory)) native_keep((uintptr_t)(*jvmti)->Allocate);
}

bool capture_reserve(uint32_t depth, size_t memory) {
  depth_limit = depth;
  size_t count = memory / buffer_size();
  count = count < FEWEST_BUFFERS ? FEWEST_BUFFERS : count;
  buffers = pool_create(buffer_size(), count < MOST_BUFFERS ? count : MOST_BUFFERS);
  return buffers != NULL;
}

void capture_release(void) {
  pool_destroy(buffers);
  buffers = NULL;
}

static bool is_fallback(void) {
  // Acquire: pairs with the release in fall_back.
  return atomic_load_explicit(&uses_fallback, memory_order_acquire);
}

static void fall_back(JNIEnv *jni, const char *reason, const char *detail) {
  snprintf(fallback_reason, sizeof fallback_reason, "Stacks come from AsyncGetCallTrace: %s%s.",
           reason, detail);
  fallback_start(jni);
  // Release: pairs with the acquire in is_fallback.
  atomic_store_explicit(&uses_fallback, true, memory_order_release);
}

void capture_start(JNIEnv *jni, enum walker_choice choice) {
  atomic_store_explicit(&uses_fallback, false, memory_order_relaxed);
  if (choice == WALKER_ASGCT) {
    fall_back(jni, "walker=asgct was given", "");
  } else if (!reads_memory) {
    fall_back(jni, "this process may not call process_vm_readv", "");
  } else if (missing_from_layout) {
    fall_back(jni, "in this JVM, Dunlin cannot find ", missing_from_layout);
  }
  jvm_set_event(JVMTI_EVENT_CLASS_LOAD, true);
  atomic_store_explicit(&start_up_ends, clock_now() + START_UP, memory_order_relaxed);
}

void capture_stop(void) {
  jvm_set_event(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, false);
  jvm_set_event(JVMTI_EVENT_CLASS_LOAD, false);
  jvm_set_event(JVMTI_EVENT_CLASS_PREPARE, false);
  if (reads_memory) native_forget_names();
}

void capture_refresh(void) {
  if (reads_memory) native_refresh();
}

bool capture_begin(struct raw_stack *stack) {
  *stack = (struct raw_stack){.words = pool_take(buffers), .frames_left = depth_limit + 1};
  return stack->words != NULL;
}

void capture_end(struct raw_stack *stack) {
  pool_give(buffers, stack->words);
}

// The kernel kills a process for a fault that its thread has blocked.
static bool may_fault(const ucontext_t *context) {
  return !sigismember(&context->uc_sigmask, SIGSEGV) && !sigismember(&context->uc_sigmask, SIGBUS);
}

void capture_interrupted(const ucontext_t *context, JNIEnv *jni, struct raw_stack *stack) {
  if (!may_fault(context)) {
    // Returning from the handler restores the mask.
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
  }
  if (!is_fallback()) {
    hotspot_walk_interrupted(context, stack);
    return;
  }
  jni = java_thread_current_jni(jni);
  if (!jni || !fallback_walk_interrupted(context, jni, stack)) {
    if (reads_memory) hotspot_walk_native(registers_of(context), context, stack);
    if (stack->size == 0) raw_stack_end_with(stack, MARK_NO_JAVA_FRAME);
  }
}

// AsyncGetCallTrace may allocate and lock, and is meant only for a signal's context.
void capture_hooked(struct frame_registers caller, struct raw_stack *stack) {
  if (!is_fallback()) {
    hotspot_walk_hooked(caller, stack);
  } else if (reads_memory) {
    hotspot_walk_native(caller, NULL, stack);
  } else {
    raw_stack_end_with(stack, MARK_CALLER);
  }
}

void capture_waiting_native(struct frame_registers frame, struct raw_stack *stack) {
  if (reads_memory && frame.pc) {
    hotspot_walk_native(frame, NULL, stack);
  } else {
    raw_stack_end_with(stack, MARK_NOT_SAMPLED);
  }
}

void capture_top_of_caller(struct raw_stack *stack) {
  if (is_fallback()) {
    fallback_walk_caller(stack);
  } else {
    hotspot_walk_caller(stack);
  }
}

size_t capture_innermost(JNIEnv *jni, uint64_t words[RAW_WORDS_PER_FRAME]) {
  return is_fallback() ? 0 : innermost_frame(jni, words);
}

void capture_caller(struct raw_stack *stack) {
  capture_top_of_caller(stack);
  if (!is_fallback() && self_check_is_due(&callbacks))
    self_check_note(&callbacks, self_check_compare(stack));
}

void JNICALL capture_on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass loaded) {
  (void)env, (void)jni, (void)thread, (void)loaded;
  if (missing_from_layout || !reads_memory || !self_check_is_due(&class_loads)) return;
  uint64_t words[(FRAMES_COMPARED + 2) * RAW_WORDS_PER_FRAME];
  struct raw_stack stack = {.words = words, .frames_left = FRAMES_COMPARED};
  hotspot_walk_caller(&stack);
  self_check_note(&class_loads, self_check_compare(&stack));
}

static bool must_fall_back(void) {
  return !is_fallback() && (self_check_failed(&class_loads) || self_check_failed(&callbacks));
}

bool capture_start_up_has_ended(void) {
  int64_t end = atomic_load_explicit(&start_up_ends, memory_order_relaxed);
  bool may_end_early = java_thread_events_are_costly() && self_check_has_passed(&class_loads);
  return end && (may_end_early || clock_now() > end);
}

bool capture_wants_maintenance(void) {
  return continuation_wants_load() || must_fall_back();
}

void capture_maintain(JNIEnv *jni) {
  if (continuation_wants_load()) continuation_load(jni);
  if (must_fall_back()) fall_back(jni, "Dunlin's walker disagreed with GetStackTrace", "");
  if (capture_start_up_has_ended()) {
    atomic_store_explicit(&start_up_ends, 0, memory_order_relaxed);
    jvm_set_event(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, false);
    jvm_set_event(JVMTI_EVENT_CLASS_LOAD, is_fallback());
  }
}

const char *capture_walker_name(void) {
  return is_fallback() ? "AsyncGetCallTrace" : "dunlin";
}

const char *capture_fallback_reason(void) {
  return is_fallback() ? fallback_reason : NULL;
}

size_t capture_memory(void) {
  return pool_high_water(buffers) * buffer_size();
}
