#include "agent/nativemem/noting.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/alloc/weight.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/heap_range.h"
#include "agent/native/native.h"
#include "agent/nativemem/blocks.h"
#include "agent/nativemem/sampler.h"
#include "agent/os/clock.h"
#include "agent/os/own_thread.h"
#include "agent/spans/sampling.h"
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"

// A hook's stay inside the sampler.
struct visit {
  struct lane *lane;
  struct tracker *tracker;
  int64_t start;
  int saved_errno;
};

static bool enter(struct visit *visit) {
  visit->lane = sampler_lane();
  visit->tracker = sampler_enter(visit->lane);
  visit->start = 0;
  visit->saved_errno = errno;
  return visit->tracker != NULL;
}

// As in thread_count_cost, a very long time counts only as far as the last one bears it out.
static void leave(const struct visit *visit) {
  if (visit->start) {
    int64_t taken = clock_now() - visit->start;
    int64_t last = atomic_exchange_explicit(&visit->lane->last_cost, taken, memory_order_relaxed);
    int64_t cost = taken > 500 * MICROSECOND ? MIN(last, taken) : taken;
    tracker_count(visit->tracker, TRACKER_HOOK_NS, (uint64_t)cost);
  }
  sampler_leave(visit->lane);
  errno = visit->saved_errno;
}

struct search {
  struct tracker *tracker;
  enum allocator allocator;
  const void *frame;
  struct call_site *site;
  bool is_new;
};

static void walk_and_find(void *argument) {
  struct search *search = argument;
  struct raw_stack stack;
  if (!capture_begin(&stack)) return;
  raw_stack_push(&stack, raw_word(RAW_MARK, search->allocator));
  capture_hooked(arch_caller_of(search->frame), &stack);
  search->site = call_sites_find(search->tracker->sites, stack.words, stack.size, &search->is_new);
  capture_end(&stack);
}

// For a new stack, even one that found no room.
static bool is_background_needed(struct tracker *tracker) {
  size_t added = atomic_fetch_add_explicit(&tracker->new_sites, 1, memory_order_relaxed);
  return added > call_sites_capacity(tracker->sites) / 8 || native_wants_refresh() ||
         call_sites_stack_share(tracker->sites) > 0.5;
}

// The walk runs on a stack of Dunlin's, as the thread's may be nearly used up. Other code's
// handlers must not meet that stack, and the walk's own faults must not be blocked.
static struct call_site *hold_site(struct visit *visit, enum allocator allocator,
                                   const void *frame) {
  static const uint64_t ALL_BUT_FAULTS =
      ~(UINT64_C(1) << (SIGSEGV - 1) | UINT64_C(1) << (SIGBUS - 1) | UINT64_C(1) << (SIGSYS - 1));
  struct tracker *tracker = visit->tracker;
  struct search search = {.tracker = tracker, .allocator = allocator, .frame = frame};
  visit->start = clock_now();
  char *stack = pool_take(tracker->walk_stacks);
  uint64_t earlier;
  if (stack &&
      syscall(SYS_rt_sigprocmask, SIG_SETMASK, &ALL_BUT_FAULTS, &earlier, sizeof earlier) == 0) {
    arch_call_on_stack(walk_and_find, &search, stack + WALK_STACK_SIZE);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &earlier, NULL, sizeof earlier);
  }
  if (stack) pool_give(tracker->walk_stacks, stack);
  tracker_count(tracker, TRACKER_SAMPLES, 1);
  bool is_new = search.is_new || !search.site;
  if (is_new && is_background_needed(tracker)) tracker_wake_background(tracker);
  if (search.site) return search.site;
  tracker_count(tracker, TRACKER_LOST_STACKS, 1);
  call_site_hold(call_sites_overflow(tracker->sites));
  return call_sites_overflow(tracker->sites);
}

// Without a system call: see clock_of_thread.
static uint32_t own_tid(void) {
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  return (uint32_t) ~(clock >> 3);
}

// Exact counts would have every span recorded, and would crowd the tallies.
static uint64_t own_span(void) {
  if (!spans_are_in_use() || sampler_interval() == INTERVAL_EXACT) return 0;
  struct thread *thread = registry_find(own_tid());
  if (!thread || !gate_enter(thread)) return 0;
  uint64_t span = span_for_sample(thread);
  gate_leave(thread);
  return span;
}

void note_allocation(void *block, size_t size, enum allocator allocator, const void *frame) {
  struct visit visit;
  if (!enter(&visit)) return;
  uint64_t interval = sampler_interval();
  uint64_t random = sampler_draw(visit.lane, interval);
  bool is_exact = interval == INTERVAL_EXACT;
  if (interval && (size || is_exact) && !own_thread_is_background()) {
    struct call_site *site = hold_site(&visit, allocator, frame);
    struct site_totals weight =
        is_exact ? (struct site_totals){size, 1} : weight_of(size, interval, &random);
    tracker_count(visit.tracker, TRACKER_PASSED_CALLS, weight.objects - 1);
    tracker_tally(visit.tracker, site, own_tid(), own_span(), weight.bytes, weight.objects);
    blocks_follow(visit.tracker, (uintptr_t)block, size, weight.bytes, site, &random);
  }
  leave(&visit);
}

void note_free(void *block) {
  struct visit visit;
  if (!block || !enter(&visit)) return;
  blocks_end(visit.tracker, blocks_take(visit.tracker, (uintptr_t)block));
  leave(&visit);
}

void *note_reallocation(void *(*reallocate)(void *, size_t), void *block, size_t size) {
  struct visit visit;
  if (!block || !enter(&visit)) return reallocate(block, size);
  uintptr_t address = (uintptr_t)block;
  uint64_t word = blocks_take(visit.tracker, address);
  void *moved = reallocate(block, size);
  visit.saved_errno = errno;
  if (moved || !size) {
    blocks_end(visit.tracker, word);
  } else {
    blocks_put_back(visit.tracker, address, word);
  }
  leave(&visit);
  return moved;
}

static struct mapping_change *reserve(struct tracker *tracker) {
  struct mapping_change *change = mapping_queue_reserve(tracker->changes);
  if (!change) tracker_count(tracker, TRACKER_LOST_CHANGES, 1);
  if (mapping_queue_is_crowded(tracker->changes)) tracker_wake_background(tracker);
  return change;
}

static uintptr_t end_of(uintptr_t start, size_t size) {
  return start + roundup(size, (size_t)getpagesize());
}

static void report(struct tracker *tracker, struct mapping_change made) {
  struct mapping_change *change = reserve(tracker);
  if (change) {
    *change = made;
    mapping_queue_commit(change);
  } else if (made.site) {
    tracker_tally(tracker, made.site, made.tid, made.span, (made.end - made.start) * made.weight,
                  made.weight);
    tracker_count(tracker, TRACKER_LOST_BYTES, (made.end - made.start) * made.weight);
    call_site_release(made.site);
  }
}

// A mapping costs far more than a malloc, so all are taken, unless the budget is short.
static uint32_t weight_of_mapping(const struct visit *visit, size_t size) {
  uint32_t stretch = atomic_load_explicit(&visit->tracker->mapping_stretch, memory_order_relaxed);
  uint64_t weight = MIN(stretch, howmany(sampler_interval(), size));
  if (weight <= 1) return 1;
  return (sampler_draw(visit->lane, 0) >> 32) % weight ? 0 : (uint32_t)weight;
}

void note_mapping(uintptr_t start, size_t size, enum allocator allocator, const void *frame,
                  uintptr_t moved_from) {
  struct visit visit;
  if (!size || !enter(&visit)) return;
  if (!heap_range_holds(heap_range(), start)) {
    struct mapping_change change = {start, end_of(start, size), .moved_from = moved_from};
    if (frame && !own_thread_is_background()) change.weight = weight_of_mapping(&visit, size);
    if (change.weight) {
      change.site = hold_site(&visit, allocator, frame);
      change.tid = own_tid();
      change.span = own_span();
    }
    report(visit.tracker, change);
  }
  leave(&visit);
}

struct mapping_change *note_unmapping_begins(void) {
  struct visit visit;
  if (!enter(&visit)) return NULL;
  struct mapping_change *change = reserve(visit.tracker);
  if (!change) sampler_leave(visit.lane);
  errno = visit.saved_errno;
  return change;
}

void note_unmapping_ends(struct mapping_change *change, uintptr_t start, size_t size, bool moves) {
  if (!change) return;
  *change = (struct mapping_change){start, end_of(start, size), .moved_from = moves ? start : 0};
  mapping_queue_commit(change);
  sampler_leave(sampler_lane());
}

bool note_thread_creation(struct stack_site *noted, const void *frame) {
  struct visit visit;
  if (!enter(&visit)) return false;
  bool counts = !own_thread_is_background();
  if (counts) {
    *noted = (struct stack_site){visit.tracker->session,
                                 hold_site(&visit, BY_PTHREAD_CREATE, frame), own_tid()};
  }
  leave(&visit);
  return counts;
}

void note_thread_stack(const struct stack_site *noted, uintptr_t start, size_t size) {
  struct visit visit;
  if (!enter(&visit)) return;
  if (noted->session == visit.tracker->session) {
    report(visit.tracker, (struct mapping_change){start, start + size, noted->site,
                                                  .tid = noted->tid, .weight = size != 0});
  }
  leave(&visit);
}

void note_loss(void) {
  struct visit visit;
  if (!enter(&visit)) return;
  tracker_count(visit.tracker, TRACKER_LOST_CHANGES, 1);
  leave(&visit);
}
