#include "agent/footprint/reading.h"

#include <sys/param.h>

#include "agent/footprint/allocator.h"
#include "agent/footprint/cgroup_memory.h"
#include "agent/footprint/heap_file.h"
#include "agent/footprint/resident.h"
#include "agent/hotspot/heap_range.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/thread_stack.h"
#include "agent/os/safe_read.h"
#include "agent/threads/registry.h"

// The other sources wait meanwhile, and so does the JVM's exit.
static const int64_t LONGEST_WALK = 200 * MILLISECOND;

static struct cgroup cgroup;
static const char *allocator;
static bool is_zgc, has_heap_file;
static uintptr_t metaspace_counter, full_counter, concurrent_counter;
static uint64_t stack_bytes;

const char *reading_prepare(void) {
  cgroup_find_own(&cgroup, "memory");
  heap_range_prepare();
  is_zgc = vm_flag_is_on("UseZGC");
  has_heap_file = is_zgc && heap_file_find();
  metaspace_counter = perf_counter_find("sun.gc.metaspace.capacity");
  full_counter = perf_counter_find("sun.gc.collector.1.invocations");
  concurrent_counter = perf_counter_find("sun.gc.collector.2.invocations");
  return allocator = allocator_find();
}

static uint64_t sum_of(const struct resident_totals *totals) {
  return totals->anonymous + totals->files + totals->shared + totals->huge + totals->swapped;
}

uint64_t reading_glance(void) {
  struct resident_totals totals;
  if (!resident_totals(&totals)) return 0;
  return sum_of(&totals) + (has_heap_file ? heap_file_bytes() : 0);
}

static uint64_t counter_at(uintptr_t address) {
  return address ? safe_read_u64(address) : 0;
}

static void add_stack(struct thread *thread) {
  JNIEnv *jni = atomic_load_explicit(&thread->jni, memory_order_relaxed);
  if (!jni || thread_is(thread, THREAD_EXITED)) return;
  struct thread_stack stack = thread_stack_of(jni, thread_tid(thread));
  stack_bytes += resident_in(stack.low, stack.high);
}

// Also makes the totals count it once.
static uint64_t read_heap(struct resident_totals *totals) {
  if (!is_zgc) return resident_in(heap_range().low, heap_range().high);
  if (!has_heap_file) return totals->shared;
  uint64_t heap = heap_file_bytes();
  totals->shared = heap + heap_file_other_shared(totals->shared);
  totals->huge = 0;
  return heap;
}

bool reading_take(uint64_t bytes[FOOTPRINT_PARTS]) {
  uint64_t held = 0;
  bool is_whole = !allocator || allocator_held(clock_now() + LONGEST_WALK, &held);
  bytes[FOOTPRINT_ALLOCATOR] = is_whole ? held : MAX(held, bytes[FOOTPRINT_ALLOCATOR]);
  stack_bytes = 0;
  registry_each(add_stack);
  bytes[FOOTPRINT_STACKS] = stack_bytes;
  bytes[FOOTPRINT_CODE] = resident_in(layout.code_low, layout.code_high);
  bytes[FOOTPRINT_METASPACE] = counter_at(metaspace_counter);
  struct cgroup_memory group = cgroup_read(&cgroup);
  bytes[FOOTPRINT_CGROUP] = group.usage;
  bytes[FOOTPRINT_CGROUP_LIMIT] = group.limit;
  // The heap changes fastest, so it is read next to the total.
  struct resident_totals totals;
  if (!resident_totals(&totals)) return is_whole;
  bytes[FOOTPRINT_HEAP] = read_heap(&totals);
  bytes[FOOTPRINT_FILES] = totals.files;
  bytes[FOOTPRINT_SWAP] = totals.swapped;
  bytes[FOOTPRINT_PROCESS] = sum_of(&totals);
  return is_whole;
}

uint64_t reading_old_collections(void) {
  if (!full_counter && !concurrent_counter) return 0;
  return 1 + counter_at(full_counter) + counter_at(concurrent_counter);
}
