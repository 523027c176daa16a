#include "agent/alloc/callback.h"

#include <string.h>

#include "agent/alloc/weight.h"
#include "agent/capture/capture.h"
#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"

// How many samples a thread takes before it has the background thread look at the rate.
enum { SAMPLES_PER_WAKE = MOST_SAMPLES_A_SECOND / 2 };

static struct source_setting setting;
static struct site_table *sites;
static _Atomic(uint64_t) current_interval = JVM_DEFAULT_INTERVAL;
static atomic_bool watches_rate;
static atomic_bool dropped_events;
static _Atomic(uint64_t) strays[2];

void callback_start(const struct source_setting *shared, struct site_table *table) {
  setting = *shared;
  sites = table;
}

bool callback_set_interval(uint64_t interval) {
  if ((*jvmti)->SetHeapSamplingInterval(jvmti, (jint)interval) != JVMTI_ERROR_NONE) return false;
  atomic_store_explicit(&current_interval, interval, memory_order_relaxed);
  return true;
}

void callback_watch_rate(bool on) {
  atomic_store_explicit(&watches_rate, on, memory_order_relaxed);
}

uint64_t callback_interval(void) {
  return atomic_load_explicit(&current_interval, memory_order_relaxed);
}

bool callback_dropped_events(void) {
  // Acquire: pairs with the release in count_at_site.
  return atomic_exchange_explicit(&dropped_events, false, memory_order_acquire);
}

struct site_totals callback_take_strays(void) {
  return (struct site_totals){atomic_exchange_explicit(&strays[0], 0, memory_order_relaxed),
                              atomic_exchange_explicit(&strays[1], 0, memory_order_relaxed)};
}

static void add_to(_Atomic(uint64_t) totals[2], struct site_totals amount) {
  atomic_fetch_add_explicit(&totals[0], amount.bytes, memory_order_relaxed);
  atomic_fetch_add_explicit(&totals[1], amount.objects, memory_order_relaxed);
}

static bool count_at_site(struct thread *thread, const struct site_key *key, int64_t time,
                          struct site_totals amount) {
  site_table_join();
  site_table_enter();
  struct site *site = site_table_count(sites, key, thread_tid(thread), amount);
  struct ring_event event = {(uint64_t)time, (uintptr_t)site, {amount.bytes, amount.objects}};
  if (site && !ring_push(&thread->alloc.events, setting.blocks, &event)) {
    thread_count(thread, COUNT_BUFFERS_FULL, 1);
    // Release: pairs with the acquire in callback_dropped_events.
    atomic_store_explicit(&dropped_events, true, memory_order_release);
  }
  registry_flag(thread);
  site_table_exit();
  return site != NULL;
}

static void store_sample(struct thread *thread, jclass type, int64_t time,
                         struct site_totals amount) {
  char *name = NULL;
  (*jvmti)->GetClassSignature(jvmti, type, &name, NULL);
  struct raw_stack stack;
  bool has_stack = name && capture_begin(&stack);
  bool counted = false;
  if (has_stack) {
    capture_caller(&stack);
    struct site_key key = {name, strlen(name), stack.words, stack.size};
    counted = count_at_site(thread, &key, time, amount);
    capture_end(&stack);
  }
  jvm_free(name);
  if (counted) return;
  add_to(thread->alloc.overflow, amount);
  thread_count(thread, has_stack ? COUNT_SITES_FULL : COUNT_BUFFERS_FULL, 1);
  registry_flag(thread);
}

static void wake_background_if_needed(struct thread *thread) {
  source_wake_if_crowded(&setting);
  uint64_t uncollected =
      atomic_load_explicit(&thread->counts[COUNT_ALLOC_SAMPLES], memory_order_relaxed);
  bool too_fast =
      atomic_load_explicit(&watches_rate, memory_order_relaxed) && uncollected == SAMPLES_PER_WAKE;
  if (too_fast || site_table_is_crowded(sites)) doorbell_ring(setting.background);
}

void JNICALL callback_on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread java, jobject object,
                                    jclass type, jlong size) {
  (void)env, (void)jni, (void)java, (void)object;
  int64_t start = clock_now();
  uint64_t next_interval = callback_interval();
  struct thread *thread = registry_self();
  if (!thread) {
    add_to(strays, weight_of((uint64_t)size, next_interval, &(uint64_t){(uint64_t)start}));
    return;
  }
  struct thread_alloc *alloc = &thread->alloc;
  uint64_t drawn_with =
      atomic_exchange_explicit(&alloc->interval, next_interval, memory_order_relaxed);
  if (!gate_enter(thread)) return;
  if (!alloc->random) alloc->random = (uint64_t)start;
  store_sample(thread, type, start,
               weight_of((uint64_t)size, drawn_with ? drawn_with : next_interval, &alloc->random));
  thread_count(thread, COUNT_ALLOC_SAMPLES, 1);
  thread_count_cost(thread, COUNT_CALLBACK_NS, start, &alloc->last_cost);
  wake_background_if_needed(thread);
  gate_leave(thread);
}
