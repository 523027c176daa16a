// The kernel keeps the delay in a file for each thread, and a reading costs several microseconds.
// So only threads that have lately run or waited are read, and a few of the others in turn. The
// kernel's figure is a running total, so one that is read late loses nothing.
#include "agent/stalls/run_queue.h"

#include <sys/param.h>
#include <unistd.h>

#include "agent/threads/registry.h"

enum { MOST_ACTIVE = 2048, ACTIVE_READINGS = 128, READINGS_IN_TURN = 2, BLIND_READINGS = 64 };

// Of CPU time or of delay. A reading must be a small part of what the thread cost anyway.
static const int64_t WORTH_READING = MILLISECOND;

static uint64_t untaken_ns;
static size_t next_in_turn;

// A queue of records' indexes. A record may have passed to another thread meanwhile.
static uint16_t active[MOST_ACTIVE];
static size_t first_active, active_count;

static void note_activity(struct thread *thread) {
  if (thread->delay.is_active || active_count == MOST_ACTIVE) return;
  thread->delay.is_active = true;
  active[(first_active + active_count++) % MOST_ACTIVE] = (uint16_t)registry_index(thread);
}

static uint32_t clock_ms_of(const struct thread *thread) {
  return (uint32_t)(thread->last_clock / MILLISECOND);
}

static int64_t report(struct thread *thread, int64_t total_ns) {
  int64_t growth = MAX(total_ns - thread->delay.reported_ns, 0);
  thread->delay.reported_ns += growth;
  untaken_ns += (uint64_t)growth;
  return growth;
}

static void read_thread(struct thread *thread) {
  if (!thread_is(thread, THREAD_READY) || thread_is(thread, THREAD_EXITED)) return;
  thread->delay.clock_ms = clock_ms_of(thread);
  if (report(thread, task_delay_ns(thread_tid(thread))) >= WORTH_READING) note_activity(thread);
}

static void pass_over_past(struct thread *thread) {
  thread->delay.clock_ms = clock_ms_of(thread);
  report(thread, task_delay_ns(thread_tid(thread)));
}

bool run_queue_start(bool from_jvm_start) {
  if (!from_jvm_start) {
    registry_discover();
    registry_each(pass_over_past);
    untaken_ns = 0;
  }
  return access("/proc/self/schedstat", R_OK) == 0;
}

void run_queue_thread_exiting(struct thread *thread) {
  if (clock_read(CLOCK_THREAD_CPUTIME_ID) < WORTH_READING) return;
  atomic_store_explicit(&thread->final_delay_ns, task_delay_ns(thread_tid(thread)),
                        memory_order_relaxed);
}

// Its CPU samples have just had its clock read.
bool run_queue_collect(struct thread *thread) {
  if (thread->delay.clock_ms != clock_ms_of(thread)) note_activity(thread);
  return true;
}

void run_queue_settle(struct thread *thread) {
  report(thread, atomic_load_explicit(&thread->final_delay_ns, memory_order_relaxed));
}

static void read_active(size_t most) {
  for (size_t left = MIN(active_count, most); left > 0; left--) {
    struct thread *thread = registry_record(active[first_active]);
    first_active = (first_active + 1) % MOST_ACTIVE;
    active_count--;
    if (!thread_is(thread, THREAD_READY) || !thread->delay.is_active) continue;
    thread->delay.is_active = false;
    read_thread(thread);
  }
}

static void read_in_turn(size_t most) {
  for (size_t left = MIN(registry_size(), most); left > 0; left--) {
    if (!registry_record(next_in_turn)) next_in_turn = 0;
    struct thread *thread = registry_record(next_in_turn++);
    if (thread_is(thread, THREAD_READY) && !thread->delay.is_active) read_thread(thread);
  }
}

uint64_t run_queue_take(bool has_cpu_samples, bool is_last) {
  read_active(is_last ? 4 * ACTIVE_READINGS : ACTIVE_READINGS);
  read_in_turn(has_cpu_samples && !is_last ? READINGS_IN_TURN : BLIND_READINGS);
  uint64_t taken = untaken_ns;
  untaken_ns = 0;
  return taken;
}
