// What the agent keeps for one thread of the process. Each part says who writes it.
#ifndef DUNLIN_AGENT_THREADS_THREAD_H
#define DUNLIN_AGENT_THREADS_THREAD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/calls/carrier.h"
#include "agent/os/clock.h"
#include "agent/os/tasks.h"
#include "agent/spans/own.h"
#include "lockfree/count_table.h"
#include "lockfree/frame_table.h"
#include "lockfree/ring.h"

enum thread_state {
  THREAD_READY = 1 << 0,       // the sources have been told of it
  THREAD_EXITED = 1 << 1,      // it will write nothing more
  THREAD_LEFT_JAVA = 1 << 2,   // its java.lang.Thread has ended
  THREAD_SELF_AWARE = 1 << 3,  // it will report its own exit
};

// Added to by the thread, taken by the background thread.
enum thread_count {
  COUNT_HANDLER_NS,
  COUNT_CALLBACK_NS,
  COUNT_COUNTERS_NS,
  COUNT_CPU_STACKS,
  COUNT_CPU_BROKEN_STACKS,
  COUNT_ALLOC_SAMPLES,
  COUNT_BUFFERS_FULL,
  COUNT_SITES_FULL,
  THREAD_COUNTS
};

// Places on a thread's CPU clock; see cpu/ledger.h.
struct cpu_ledger {
  int64_t interval;
  int64_t origin;
  int64_t first_firing;
  int64_t fired;     // the last firing that is accounted for
  int64_t credited;  // the last point that is claimed
  int64_t recorded;  // how far it has been given out
};

struct thread_cpu {
  _Atomic(uint64_t) trigger;  // see cpu/trigger.h
  _Atomic(int64_t) period;
  struct frame_table samples;
  _Atomic(uint64_t) overflow_firings;  // sampled, with no room for the stack
  _Atomic(int64_t) final_clock;        // read by the thread as it exits
  // The handler's.
  int64_t last_cost, rest_until;
  uint32_t firings_in_rest;
  // The background thread's, once the thread is ready.
  uint64_t pace;  // see cpu/account.h
  struct cpu_ledger ledger;
  struct {
    uint32_t context, generation;
    int64_t time;
    uint64_t span;
  } first_point;
  int64_t armed_at, swept_at, reviewed_at;
  uint64_t reviewed_switches;
  bool needs_timer;
};

// See alloc/missed.h.
struct thread_missed {
  _Atomic(int64_t) origin;  // a place on the JVM's counter of the thread's bytes
  _Atomic(uint64_t) bytes;  // found by the thread, taken by the background thread
  int64_t known, last_gap;  // the thread's own
};

// See alloc/weight.h.
struct weight_balance {
  double claimed, found;
  bool follows_large_object;
};

struct thread_alloc {
  struct ring events;
  struct ring followed;  // for the live heap: an event's time is a tether instead
  struct count_table counts;
  struct thread_missed missed;
  _Atomic(uint64_t) overflow[2];  // bytes and objects, with no room for their site
  _Atomic(uint64_t) interval;     // the mean that its next sample was drawn with
  // The thread's own.
  uint64_t random;
  int64_t last_cost;
  int64_t sampled_until;  // on the JVM's counter
  struct weight_balance balance;
  uint64_t to_next_sample;
  uint32_t counted, catching_up;
};

static inline void thread_alloc_add(_Atomic(uint64_t) totals[2], uint64_t bytes, uint64_t objects) {
  atomic_fetch_add_explicit(&totals[0], bytes, memory_order_relaxed);
  atomic_fetch_add_explicit(&totals[1], objects, memory_order_relaxed);
}

// See counters/counts.h.
enum { THREAD_TITLES = 4 };

struct thread_counters {
  struct count_table counts;
  _Atomic(uint64_t) overflow[THREAD_TITLES];
  // The thread's own.
  int64_t last_cost;
  uint32_t quick_counts;
};

// See stalls/run_queue.c.
struct thread_delay {
  int64_t reported_ns;
  uint32_t clock_ms;  // `last_clock` at the last reading
  bool is_active;
};

// See wall/answers.h and wall/resumptions.h.
struct thread_wall {
  struct frame_table answers, resumptions;
};

// All zero when registered.
struct thread {
  _Atomic(uint32_t) tid;
  _Atomic(uint32_t) state;
  _Atomic(uint32_t) inside;        // see gate.h
  _Atomic(void *) jni;             // set by the thread while it is attached to the JVM
  _Atomic(void *) java;            // a global reference, which only the background thread deletes
  _Atomic(uintptr_t) java_thread;  // its latest JavaThread, which may have been freed; or 0
  _Atomic(uint64_t) counts[THREAD_COUNTS];
  struct thread_cpu cpu;
  struct thread_alloc alloc;
  struct thread_counters counters;
  struct thread_wall wall;
  struct carrier timing;
  struct span_own spans;
  _Atomic(uint32_t) last_wait;      // see locks/waits.h; set by the thread
  _Atomic(int64_t) final_delay_ns;  // read by the thread as it exits
  // The background thread's.
  struct {
    uint32_t id, generation;
    int64_t read_at;
    bool is_java;
    char of_task[TASK_NAME_SIZE];
    char *kept;  // of a java.lang.Thread that has ended, from malloc
  } name;
  struct thread_delay delay;
  int64_t last_clock;
  bool ended;
};

static inline void thread_count(struct thread *thread, enum thread_count count, uint64_t amount) {
  atomic_fetch_add_explicit(&thread->counts[count], amount, memory_order_relaxed);
}

// Counts and gives the time since `start`. A very long time mostly means that the thread was
// descheduled or held at a safepoint, so it counts only as far as the `last` one bears it out.
static inline int64_t thread_count_cost(struct thread *thread, enum thread_count count,
                                        int64_t start, int64_t *last) {
  int64_t taken = clock_now() - start;
  int64_t cost = taken > 500 * MICROSECOND && *last < taken ? *last : taken;
  *last = taken;
  thread_count(thread, count, (uint64_t)cost);
  return cost;
}

static inline uint32_t thread_tid(struct thread *thread) {
  return atomic_load_explicit(&thread->tid, memory_order_relaxed);
}

static inline bool thread_is(struct thread *thread, enum thread_state state) {
  // Acquire: pairs with the release in thread_becomes.
  return atomic_load_explicit(&thread->state, memory_order_acquire) & state;
}

static inline void thread_becomes(struct thread *thread, enum thread_state state) {
  // Release: pairs with the acquire in thread_is.
  atomic_fetch_or_explicit(&thread->state, state, memory_order_release);
}

#endif
