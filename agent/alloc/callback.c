#include "agent/alloc/callback.h"

#include "agent/alloc/exact.h"
#include "agent/alloc/live.h"
#include "agent/alloc/weight.h"
#include "agent/hotspot/heap.h"
#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"

// How many samples a thread takes before it has the background thread look at the rate.
enum { SAMPLES_PER_WAKE = MOST_SAMPLES_A_SECOND / 2 };
// Two readings of the clock would be much of an exact count's cost.
enum { COUNTS_PER_TIMING = 251 };

static struct source_setting setting;
static bool is_jdk11;
static _Atomic(enum callback_mode) current_mode;
static _Atomic(uint64_t) current_interval = JVM_DEFAULT_INTERVAL;
static _Atomic(uint64_t) strays[2];

void callback_start(const struct source_setting *shared) {
  setting = *shared;
  is_jdk11 = jvm_release() == 11;
}

bool callback_set(enum callback_mode mode, uint64_t interval) {
  jint for_jvm = mode == CALLBACK_COUNTS_ALL ? 0 : (jint)interval;
  // The mode comes first, so that no object of the JVM's exact stream is taken for a sample.
  // Release: pairs with the acquire in mode_now.
  if (mode == CALLBACK_COUNTS_ALL) atomic_store_explicit(&current_mode, mode, memory_order_release);
  if ((*jvmti)->SetHeapSamplingInterval(jvmti, for_jvm) != JVMTI_ERROR_NONE) return false;
  atomic_store_explicit(&current_interval, interval, memory_order_relaxed);
  atomic_store_explicit(&current_mode, mode, memory_order_release);
  return true;
}

static enum callback_mode mode_now(void) {
  // Acquire: pairs with the releases in callback_set.
  return atomic_load_explicit(&current_mode, memory_order_acquire);
}

uint64_t callback_interval(void) {
  return atomic_load_explicit(&current_interval, memory_order_relaxed);
}

uint64_t callback_jvm_interval(void) {
  return mode_now() == CALLBACK_COUNTS_ALL ? 1 : callback_interval();
}

struct site_totals callback_take_strays(void) {
  return (struct site_totals){atomic_exchange_explicit(&strays[0], 0, memory_order_relaxed),
                              atomic_exchange_explicit(&strays[1], 0, memory_order_relaxed)};
}

static struct site_totals weigh_sample(const struct allocation *allocation, uint64_t interval) {
  struct thread_alloc *own = &allocation->thread->alloc;
  int64_t end = is_jdk11 ? heap_allocated_here(allocation->jni) : -1;
  int64_t gap = own->sampled_until ? end - (int64_t)allocation->size - own->sampled_until : -1;
  own->sampled_until = end;
  if (gap < 0) return weight_of(allocation->size, interval, &own->random);
  return weight_balanced(&own->balance, allocation->size, interval, (uint64_t)gap, &own->random);
}

static void take_sample(const struct allocation *allocation, enum callback_mode mode,
                        struct site_totals weight) {
  struct thread *thread = allocation->thread;
  struct thread_alloc *own = &thread->alloc;
  int64_t start = clock_now();
  struct site_totals followed = live_admit(weight, &own->random);
  if (mode == CALLBACK_FOLLOWS_ONLY) weight = (struct site_totals){0};
  if (weight.bytes || followed.bytes) capturing_store_with_stack(allocation, weight, followed);
  thread_count(thread, COUNT_ALLOC_SAMPLES, 1);
  thread_count_cost(thread, COUNT_CALLBACK_NS, start, &own->last_cost);
  uint64_t uncollected =
      atomic_load_explicit(&thread->counts[COUNT_ALLOC_SAMPLES], memory_order_relaxed);
  if (mode == CALLBACK_SAMPLES_WARILY && uncollected == SAMPLES_PER_WAKE) {
    doorbell_ring(setting.background);
  }
}

// The JVM tells of every object here, so the live heap's samples are drawn from those.
static void count_exactly(const struct allocation *allocation) {
  struct thread_alloc *own = &allocation->thread->alloc;
  int64_t start = ++own->counted % COUNTS_PER_TIMING ? 0 : clock_now();
  exact_count(allocation, &setting);
  if (start) {
    int64_t cost = thread_count_cost(allocation->thread, COUNT_CALLBACK_NS, start, &own->last_cost);
    thread_count(allocation->thread, COUNT_CALLBACK_NS, (uint64_t)cost * (COUNTS_PER_TIMING - 1));
  }
  if (!live_is_on()) return;
  if (!own->to_next_sample)
    own->to_next_sample = weight_distance(callback_interval(), &own->random);
  if (own->to_next_sample > allocation->size) {
    own->to_next_sample -= allocation->size;
    return;
  }
  own->to_next_sample = 0;
  take_sample(allocation, CALLBACK_FOLLOWS_ONLY,
              weight_of(allocation->size, callback_interval(), &own->random));
}

void JNICALL callback_on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread java, jobject object,
                                    jclass type, jlong size) {
  (void)env, (void)java;
  enum callback_mode mode = mode_now();
  uint64_t next_interval = callback_jvm_interval();
  struct thread *thread = registry_self();
  if (!thread) {
    uint64_t random = (uint64_t)clock_now();
    struct site_totals weight = weight_of((uint64_t)size, next_interval, &random);
    if (mode != CALLBACK_FOLLOWS_ONLY) thread_alloc_add(strays, weight.bytes, weight.objects);
    return;
  }
  struct thread_alloc *own = &thread->alloc;
  uint64_t drawn_with = atomic_load_explicit(&own->interval, memory_order_relaxed);
  atomic_store_explicit(&own->interval, next_interval, memory_order_relaxed);
  if (own->catching_up) {
    own->catching_up++;
    return;
  }
  if (!gate_enter(thread)) return;
  if (!own->random) own->random = (uint64_t)clock_now();
  struct allocation allocation = {thread, jni, object, type, (uint64_t)size};
  if (mode == CALLBACK_COUNTS_ALL) {
    count_exactly(&allocation);
  } else {
    take_sample(&allocation, mode,
                weigh_sample(&allocation, drawn_with ? drawn_with : next_interval));
  }
  gate_leave(thread);
}

// JDK 17 and 21 look for samples only once the buffer that the thread had before is used up.
void callback_catch_up(JNIEnv *jni) {
  enum { STEP = 16 << 10, MOST_STEPS = 4096 };
  struct thread *thread = registry_self();
  if (!thread) return;
  for (int i = 0; i < MOST_STEPS && !(*jni)->ExceptionCheck(jni); i++) {
    thread->alloc.catching_up = 1;
    (*jni)->DeleteLocalRef(jni, (*jni)->NewByteArray(jni, 0));
    if (thread->alloc.catching_up > 1 || (*jni)->ExceptionCheck(jni)) break;
    (*jni)->DeleteLocalRef(jni, (*jni)->NewByteArray(jni, STEP));
  }
  (*jni)->ExceptionClear(jni);
  thread->alloc.catching_up = 0;
}
