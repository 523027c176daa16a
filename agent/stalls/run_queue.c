// The kernel keeps the delay in a file for each thread, and a reading costs several microseconds.
// So only threads that seem to have run are read, and a few of the others in turn. The kernel's
// figure is a running total, so one that is read late loses nothing.
#include "agent/stalls/run_queue.h"

#include <unistd.h>

#include "agent/threads/registry.h"

enum { MOST_READINGS = 128, IDLE_READINGS = 4 };

// A reading at exit must be a small part of what the thread cost anyway.
static const int64_t LEAST_CPU_FOR_LAST_READING = MILLISECOND;
static const int64_t LEAST_ACTIVE_DELAY = MILLISECOND;

static uint64_t untaken_ns;
static size_t next_active, next_idle;

static uint32_t clock_us_of(const struct thread *thread) {
  return (uint32_t)(thread->last_clock / MICROSECOND);
}

static void report(struct thread *thread, int64_t total_ns) {
  struct thread_delay *delay = &thread->delay;
  int64_t growth = total_ns > delay->reported_ns ? total_ns - delay->reported_ns : 0;
  untaken_ns += (uint64_t)growth;
  *delay = (struct thread_delay){delay->reported_ns + growth, clock_us_of(thread),
                                 growth >= LEAST_ACTIVE_DELAY};
}

static void read_thread(struct thread *thread) {
  if (!thread_is(thread, THREAD_EXITED)) report(thread, task_delay_ns(thread_tid(thread)));
}

bool run_queue_start(bool from_jvm_start) {
  if (!from_jvm_start) {
    registry_discover();
    registry_each(read_thread);
    untaken_ns = 0;
  }
  return access("/proc/self/schedstat", R_OK) == 0;
}

void run_queue_thread_exiting(struct thread *thread) {
  if (clock_read(CLOCK_THREAD_CPUTIME_ID) < LEAST_CPU_FOR_LAST_READING) return;
  atomic_store_explicit(&thread->final_delay_ns, task_delay_ns(thread_tid(thread)),
                        memory_order_relaxed);
}

bool run_queue_collect(struct thread *thread) {
  thread->delay.is_active = true;
  return true;
}

void run_queue_settle(struct thread *thread) {
  report(thread, atomic_load_explicit(&thread->final_delay_ns, memory_order_relaxed));
}

static bool seems_active(const struct thread *thread) {
  return thread->delay.is_active || thread->delay.clock_us != clock_us_of(thread);
}

// Goes round the records at most once, from where it stopped.
static void read_some(size_t *next, size_t most, bool active) {
  size_t first = registry_record(*next) ? *next : 0;
  *next = first;
  for (struct thread *thread; most > 0 && (thread = registry_record(*next));) {
    if (thread_is(thread, THREAD_READY) && seems_active(thread) == active) {
      read_thread(thread);
      most--;
    }
    *next = registry_record(*next + 1) ? *next + 1 : 0;
    if (*next == first) break;
  }
}

uint64_t run_queue_take(bool is_last) {
  read_some(&next_idle, IDLE_READINGS, false);
  read_some(&next_active, is_last ? 4 * MOST_READINGS : MOST_READINGS, true);
  uint64_t taken = untaken_ns;
  untaken_ns = 0;
  return taken;
}
