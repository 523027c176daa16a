#include "agent/wall/look.h"

#include "agent/capture/capture.h"
#include "agent/hotspot/hotspot.h"
#include "agent/spans/sampling.h"

enum { ATTEMPTS = 4 };

// For a thread that keeps coming back to one short stack, a walk is cheaper than its clock.
enum { LOOKS_WITHOUT_CLOCK = 7, SHORT_STACK_WORDS = 64 };

// The JVM's own threads wake often to do next to nothing, and /proc is slow.
enum { NEGLIGIBLE_PART = 100 };
static const int64_t LONGEST_NEGLECT = SECOND;

struct look {
  struct thread *thread;
  struct sighting *sighting;
  struct raw_stack empty;
  struct impression seen;
};

static int64_t clock_of(const struct look *look) {
  return clock_read(clock_of_thread(thread_tid(look->thread)));
}

static void read_activity(struct look *look) {
  struct impression *seen = &look->seen;
  if (!seen->java_thread) return;
  seen->activity = activity_of(seen->java_thread, thread_tid(look->thread));
  seen->anchor =
      seen->activity > ACTIVITY_IN_JAVA ? anchor_of(seen->java_thread) : (struct anchor){0};
}

static bool is_at_same_place(const struct impression *a, const struct impression *b) {
  return a->java_thread == b->java_thread && a->activity == b->activity &&
         anchor_equal(a->anchor, b->anchor);
}

static bool waits_in_jvm(enum activity activity) {
  return activity == ACTIVITY_WAITING || activity == ACTIVITY_ENTERING_MONITOR;
}

// Compiled code enters the JVM through a stub, which says nothing that the state does not.
static void drop_leading_stub(struct raw_stack *stack) {
  if (stack->size < 2 || raw_tag_of(stack->words[0]) != RAW_STUB) return;
  memmove(stack->words, stack->words + 1, --stack->size * sizeof *stack->words);
}

// False when the thread is somewhere else afterwards.
static bool walk(struct look *look) {
  struct sighting *sighting = look->sighting;
  struct impression before = look->seen;
  sighting->stack = look->empty;
  hotspot_walk_other(before.java_thread, &sighting->stack);
  if (waits_in_jvm(before.activity)) drop_leading_stub(&sighting->stack);
  sighting->span = span_for_sample(look->thread);
  sighting->state = before.activity == ACTIVITY_WAITING            ? WALL_BY_NAMES
                    : before.activity == ACTIVITY_ENTERING_MONITOR ? WALL_BLOCKED
                                                                   : WALL_RUNNING;
  look->seen.stack_hash = sighting_stack_hash(sighting);
  read_activity(look);
  return is_at_same_place(&before, &look->seen);
}

// A thread on a core may have left and come back during a walk, but would not tear two alike.
static bool walk_and_check(struct look *look) {
  if (!walk(look)) return false;
  int64_t clock = clock_of(look);
  if (clock != look->seen.clock) {
    look->seen.clock = clock;
    uint64_t first = look->seen.stack_hash;
    if (!walk(look) || look->seen.stack_hash != first) return false;
    // Unless that reading was its last before it blocked, the next look finds that it has run.
    if (clock_of(look) != clock) return true;
  }
  if (look->seen.activity == ACTIVITY_IN_NATIVE && !task_is_runnable(thread_tid(look->thread))) {
    look->sighting->state = WALL_IN_IO;
  }
  return true;
}

static enum finding look_in_kernel(struct look *look) {
  struct task_wait wait = task_wait_of(thread_tid(look->thread));
  if (wait.is_runnable) return FOUND_RUNNING;
  struct sighting *sighting = look->sighting;
  sighting->stack = look->empty;
  capture_waiting_native(wait.frame, &sighting->stack);
  sighting->span = span_for_sample(look->thread);
  sighting->state = wait.is_idle ? WALL_SLEEPING : WALL_IN_IO;
  if (clock_of(look) != look->seen.clock && raw_stack_is_broken(&sighting->stack)) {
    sighting->stack = look->empty;
    raw_stack_end_with(&sighting->stack, MARK_NOT_SAMPLED);
  }
  return FOUND_STACK;
}

static enum finding look_afresh(struct look *look) {
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    if (look->seen.activity == ACTIVITY_IN_JAVA) return FOUND_IN_JAVA;
    if (look->seen.activity == ACTIVITY_UNKNOWN) return look_in_kernel(look);
    if (walk_and_check(look)) return FOUND_STACK;
  }
  // It keeps moving, so it is on a core.
  enum activity activity = look->seen.activity;
  return activity == ACTIVITY_IN_JAVA || activity == ACTIVITY_IN_JVM ? FOUND_IN_JAVA
                                                                     : FOUND_RUNNING;
}

static bool has_hardly_run(const struct look *look, const struct impression *last) {
  int64_t ran = look->seen.clock - last->clock;
  if (!ran) return true;
  int64_t elapsed = look->seen.time - last->time;
  return !last->is_running && elapsed < LONGEST_NEGLECT && ran < elapsed / NEGLIGIBLE_PART &&
         !atomic_load_explicit(&look->thread->java_thread, memory_order_relaxed);
}

// A virtual thread's frames in the heap can be read only from a round after the first such walk.
static bool may_walk_further_soon(const struct raw_stack *stack) {
  static const int64_t PATIENCE = 2 * SECOND;
  static _Atomic(int64_t) until;
  if (!stack->size || stack->words[stack->size - 1] != raw_word(RAW_MARK, MARK_SUSPENDED_FRAMES)) {
    return false;
  }
  if (!until) until = clock_now() + PATIENCE;
  return clock_now() < until;
}

static void remember(struct look *look, enum finding finding, struct impression *last) {
  struct impression *seen = &look->seen;
  bool has_stack = finding == FOUND_STACK;
  bool is_back = has_stack && seen->anchor.sp && anchor_equal(seen->anchor, last->anchor);
  bool is_same = seen->stack_hash == last->stack_hash;
  if (is_back && is_same && waits_in_jvm(seen->activity) &&
      look->sighting->stack.size <= SHORT_STACK_WORDS) {
    seen->looks_without_clock = LOOKS_WITHOUT_CLOCK;
  }
  seen->has_twin_stacks = last->has_twin_stacks || (is_back && !is_same);
  seen->is_running = !has_stack || look->sighting->state == WALL_RUNNING;
  if (has_stack && may_walk_further_soon(&look->sighting->stack)) {
    seen->clock = seen->looks_without_clock = 0;
    seen->is_running = true;
  }
  *last = *seen;
}

enum finding look_at(struct thread *thread, int64_t now, struct impression *last,
                     struct sighting *sighting) {
  struct look look = {thread, sighting, sighting->stack, {.time = now}};
  if (!capture_fallback_reason()) {
    look.seen.java_thread = atomic_load_explicit(&thread->java_thread, memory_order_relaxed);
  }
  read_activity(&look);
  if (last->looks_without_clock && is_at_same_place(&look.seen, last)) {
    last->looks_without_clock--;
    if (walk(&look) && look.seen.stack_hash == last->stack_hash) return FOUND_STACK;
  }
  if (look.seen.activity != ACTIVITY_IN_JAVA) {
    look.seen.clock = clock_of(&look);
    if (look.seen.clock < 0) return FOUND_DEAD;
    if (last->time && is_at_same_place(&look.seen, last) && has_hardly_run(&look, last)) {
      return FOUND_AS_BEFORE;
    }
  }
  enum finding finding = look_afresh(&look);
  remember(&look, finding, last);
  return finding;
}

bool look_again_before_signal(struct thread *thread, const struct impression *last) {
  enum activity activity = activity_of(last->java_thread, thread_tid(thread));
  return activity == ACTIVITY_IN_JAVA || activity == ACTIVITY_IN_JVM;
}
