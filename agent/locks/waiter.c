#include "agent/locks/waiter.h"

#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "agent/capture/capture.h"
#include "agent/capture/fallback.h"
#include "agent/hotspot/heap.h"
#include "agent/jvm/jvm.h"
#include "agent/locks/waits.h"
#include "agent/spans/sampling.h"
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"

// A virtual thread's depth on its carrier says nothing, so more of its frames stand in for that.
enum { FRAMES_IN_GLIMPSE = 8, FRAMES_IN_VIRTUAL_GLIMPSE = 16 };

// A longer time means that the thread was descheduled, or held at a safepoint.
static const int64_t LONGEST_COST = 500 * MICROSECOND, LONGEST_COST_OF_SKIPPING = 2 * MICROSECOND;

// Walks may take one part in `share` of the time, and `burst` at once. All accesses are relaxed,
// and a lost update only lets a walk go unpaid.
struct pace {
  int64_t share, burst;
  _Atomic(int64_t) paid_until;
};

static struct pace for_known_sites = {.share = 500, .burst = 10 * MILLISECOND};
static struct pace for_new_sites = {.burst = 50 * MILLISECOND};
enum { SHARE_OF_CORES_FOR_NEW_SITES = 100 };

static _Atomic(uint32_t) current_stretch = 1, current_weight = 1;
static struct doorbell *doorbell;
static jclass virtual_thread_class;

void waiter_prepare(JNIEnv *jni, struct doorbell *background) {
  for_known_sites.paid_until = for_new_sites.paid_until = 0;
  if (doorbell) return;
  doorbell = background;
  for_new_sites.share = SHARE_OF_CORES_FOR_NEW_SITES / MAX(sysconf(_SC_NPROCESSORS_ONLN), 1) + 1;
  // Finding VirtualThread itself would start its scheduler.
  jclass type = jvm_release() >= 19 ? (*jni)->FindClass(jni, "java/lang/BaseVirtualThread") : NULL;
  virtual_thread_class = type ? (*jni)->NewGlobalRef(jni, type) : NULL;
  (*jni)->ExceptionClear(jni);
}

void waiter_set_sampling(uint32_t stretch, uint32_t weight) {
  atomic_store_explicit(&current_weight, weight, memory_order_relaxed);
  atomic_store_explicit(&current_stretch, stretch, memory_order_relaxed);
}

static int64_t cost_since(int64_t start) {
  int64_t taken = clock_now() - start;
  return MIN(taken, LONGEST_COST);
}

static bool may_walk(struct pace *pace, int64_t now) {
  return atomic_load_explicit(&pace->paid_until, memory_order_relaxed) <= now;
}

static void pay_for_walk(struct pace *pace, int64_t start, int64_t stretch) {
  int64_t paid_until = atomic_load_explicit(&pace->paid_until, memory_order_relaxed);
  paid_until = MAX(paid_until, start - pace->burst * pace->share) +
               cost_since(start) * pace->share * stretch;
  atomic_store_explicit(&pace->paid_until, paid_until, memory_order_relaxed);
}

struct text waiter_class_name(jclass type, char **held) {
  *held = NULL;
  struct text name = heap_class_name(type);
  if (name.size) return name;
  (*jvmti)->GetClassSignature(jvmti, type, held, NULL);
  if (!*held) return text_of("");
  return **held == 'L' ? (struct text){*held + 1, strlen(*held) - 2} : text_of(*held);
}

static uint64_t take_glimpse(struct text lock, bool is_virtual) {
  uint64_t words[(FRAMES_IN_VIRTUAL_GLIMPSE + 2) * RAW_WORDS_PER_FRAME];
  struct raw_stack top = {
      .words = words, .frames_left = is_virtual ? FRAMES_IN_VIRTUAL_GLIMPSE : FRAMES_IN_GLIMPSE};
  capture_top_of_caller(&top);
  // glibc keeps a thread's descriptor at the top of its stack.
  uintptr_t depth = is_virtual ? 0 : (uintptr_t)pthread_self() - (uintptr_t)words;
  return XXH3_64bits_withSeed(words, top.size * sizeof *words,
                              XXH3_64bits(lock.bytes, lock.size) + depth);
}

static struct lock_site *marked_site(struct text lock, enum mark mark) {
  uint64_t word = raw_word(RAW_MARK, mark);
  return lock_sites_hold(lock, &word, 1);
}

static struct lock_site *walk(struct text lock) {
  struct raw_stack stack;
  if (!capture_begin(&stack)) return NULL;
  struct raw_stack empty = stack;
  capture_top_of_caller(&stack);
  // Dunlin's walker reads a virtual thread's heap frames only from the round after it first met
  // one.
  if (stack.size && stack.words[stack.size - 1] == raw_word(RAW_MARK, MARK_SUSPENDED_FRAMES)) {
    stack = empty;
    fallback_walk_caller(&stack);
  }
  struct lock_site *site = lock_sites_hold(lock, stack.words, stack.size);
  capture_end(&stack);
  return site;
}

static struct lock_site *find_site(struct text lock, bool is_virtual, int64_t now) {
  uint64_t glimpse = take_glimpse(lock, is_virtual);
  struct lock_site *known = lock_sites_recall(glimpse);
  struct pace *pace = known ? &for_known_sites : &for_new_sites;
  if (!may_walk(pace, now)) return known ? known : marked_site(lock, MARK_NOT_SAMPLED);
  struct lock_site *site = walk(lock);
  pay_for_walk(pace, now, known ? atomic_load_explicit(&current_stretch, memory_order_relaxed) : 1);
  if (!site) return known ? known : marked_site(lock, MARK_OVERFLOW);
  lock_sites_drop(known);
  if (site != known) lock_sites_remember(glimpse, site);
  return site;
}

// The gate may be a later run's, which has no tables yet.
static bool enter_tables(struct thread *thread) {
  if (!gate_enter(thread)) return false;
  if (waits_are_open()) return true;
  gate_leave(thread);
  return false;
}

uint64_t waiter_begin(JNIEnv *jni, jobject java_thread, struct text lock, int64_t start) {
  uint32_t weight = atomic_load_explicit(&current_weight, memory_order_relaxed);
  if (weight > 1) {
    if (XXH3_64bits(&start, sizeof start) % weight) return waits_begin_skipped(start);
    int64_t so_far = cost_since(start);
    waits_add_cost((weight - 1) * (uint64_t)MIN(so_far, LONGEST_COST_OF_SKIPPING));
  }
  bool is_virtual =
      virtual_thread_class && (*jni)->IsInstanceOf(jni, java_thread, virtual_thread_class);
  struct thread *thread = registry_self();
  if (!thread || !enter_tables(thread)) return waits_begin_unplaced(start);
  struct wait_start wait = {
      .site = find_site(lock, is_virtual, start),
      .span = span_for_wait(thread, start + waits_limits().shortest_with_span),
      .time = start,
      .skipped = weight - 1,
      .tid = is_virtual ? VIRTUAL_THREADS_TID : thread_tid(thread),
  };
  wait.cost = (uint32_t)cost_since(start);
  uint32_t last = atomic_load_explicit(&thread->last_wait, memory_order_relaxed);
  uint64_t token = waits_begin(&wait, &last);
  atomic_store_explicit(&thread->last_wait, last, memory_order_relaxed);
  if (waits_want_collecting()) doorbell_ring(doorbell);
  gate_leave(thread);
  return token;
}
