#include "agent/capture/self_check.h"

#include "agent/hotspot/method_details.h"
#include "agent/hotspot/method_identity.h"
#include "agent/hotspot/scopes.h"
#include "agent/jvm/jvm.h"
#include "agent/os/safe_read.h"

// One disagreement proves little: a class may be redefined between the two walks.
enum { FAILURES_TO_FALL_BACK = 4, FIRST_CHANCES = 16, LAST_CHANCE = 1 << 12 };

static bool same_name(uintptr_t method, jmethodID id) {
  char *name = NULL;
  (*jvmti)->GetMethodName(jvmti, id, &name, NULL, NULL);
  bool same = name && method_is_named(method, name);
  jvm_free(name);
  return same;
}

// Through JDK 25, a jmethodID is the address of a pointer to the Method.
static bool same_frame(const struct scope *scope, const jvmtiFrameInfo *frame) {
  uintptr_t method = safe_read_u64((uintptr_t)frame->method);
  // After a redefinition the two may be different versions of one method.
  if (method != scope->method) return method_key(method) == method_key(scope->method);
  return frame->location < 0 || scope->bci == RAW_NO_BCI || scope->bci == frame->location;
}

enum verdict self_check_compare(const struct raw_stack *stack) {
  jvmtiFrameInfo frames[FRAMES_COMPARED];
  jint count = 0;
  if ((*jvmti)->GetStackTrace(jvmti, NULL, 0, FRAMES_COMPARED, frames, &count) || count == 0) {
    return VERDICT_UNDECIDED;
  }
  jint compared = 0;
  for (size_t i = 0; i < stack->size && compared < count; i++) {
    enum raw_tag tag = raw_tag_of(stack->words[i]);
    if (tag == RAW_METHOD_CHECK) continue;
    if (tag == RAW_MARK) {
      enum mark mark = (enum mark)raw_payload(stack->words[i]);
      bool cut = mark == MARK_TRUNCATED || mark == MARK_SUSPENDED_FRAMES;
      return cut ? VERDICT_UNDECIDED : VERDICT_DIFFERS;
    }
    struct scope scopes[MAX_SCOPES];
    size_t scope_count = scopes_of(&stack->words[i], scopes);
    if (scope_count == 0) return VERDICT_DIFFERS;
    if (compared == 0 && !same_name(scopes->method, frames->method)) return VERDICT_DIFFERS;
    for (size_t s = 0; s < scope_count && compared < count; s++) {
      if (!same_frame(&scopes[s], &frames[compared++])) return VERDICT_DIFFERS;
    }
  }
  return compared == count ? VERDICT_AGREES : VERDICT_DIFFERS;
}

bool self_check_is_due(struct check_schedule *schedule) {
  if (atomic_load_explicit(&schedule->failures_in_a_row, memory_order_relaxed)) {
    return !self_check_failed(schedule);
  }
  if (atomic_load_explicit(&schedule->chances, memory_order_relaxed) >= LAST_CHANCE) return false;
  uint32_t chance = atomic_fetch_add_explicit(&schedule->chances, 1, memory_order_relaxed) + 1;
  return (chance & (chance - 1)) == 0;
}

void self_check_note(struct check_schedule *schedule, enum verdict verdict) {
  if (verdict == VERDICT_DIFFERS) {
    atomic_fetch_add_explicit(&schedule->failures_in_a_row, 1, memory_order_relaxed);
  } else if (!self_check_failed(schedule)) {
    atomic_store_explicit(&schedule->failures_in_a_row, 0, memory_order_relaxed);
  }
}

bool self_check_has_passed(struct check_schedule *schedule) {
  return atomic_load_explicit(&schedule->chances, memory_order_relaxed) > FIRST_CHANCES &&
         atomic_load_explicit(&schedule->failures_in_a_row, memory_order_relaxed) == 0;
}

bool self_check_failed(struct check_schedule *schedule) {
  return atomic_load_explicit(&schedule->failures_in_a_row, memory_order_relaxed) >=
         FAILURES_TO_FALL_BACK;
}
