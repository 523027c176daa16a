#include "agent/alloc/alloc.h"

#include "agent/aggregate/aggregator.h"
#include "agent/alloc/callback.h"
#include "agent/alloc/weight.h"
#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/threads/registry.h"

static const struct options *options;
static struct pool *blocks;
static struct site_table *sites;
static bool is_available;
static bool is_stopped;
static uint64_t samples_taken;

// What was sampled since the interval was last chosen.
static struct {
  int64_t start;
  uint64_t samples, bytes;
} window;

void alloc_prepare(const struct options *given) {
  if (!given->alloc_interval_bytes) return;
  // An older JVM ignores a capability that it does not know, and lacks the function.
  jint version = 0;
  (*jvmti)->GetVersionNumber(jvmti, &version);
  is_available =
      version >= JVMTI_VERSION_11 &&
      jvm_add_capabilities((jvmtiCapabilities){.can_generate_sampled_object_alloc_events = 1}) &&
      callback_set_interval(given->alloc_interval_bytes);
}

static const char *why_unavailable(void) {
  jint version = 0;
  (*jvmti)->GetVersionNumber(jvmti, &version);
  return version < JVMTI_VERSION_11
             ? "Allocation sampling is off: it needs JDK 11 or later."
             : "Allocation sampling is off: another agent is using the JVM's sampler.";
}

static bool start(const struct source_setting *setting) {
  options = setting->options;
  blocks = setting->blocks;
  if (!options->alloc_interval_bytes) return false;
  if (!is_available) {
    aggregator_warn("note.alloc", why_unavailable());
    return false;
  }
  sites = site_table_create(setting->site_memory);
  if (!sites) {
    aggregator_warn("note.alloc", "Allocation sampling is off: there is no memory for its table.");
    return false;
  }
  callback_start(setting, sites);
  window.start = clock_now();
  aggregator_set_number("alloc.interval_bytes", options->alloc_interval_bytes);
  aggregator_set_property("alloc.adaptive", options->alloc_interval_given ? "false" : "true");
  return true;
}

static void begin(void) {
  jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
}

static void thread_added(struct thread *thread) {
  atomic_store_explicit(&thread->alloc.interval, callback_interval(), memory_order_relaxed);
}

static void thread_exiting(struct thread *thread) {
  if (thread->alloc.joined_sites) site_table_leave();
}

// A site's note holds its context, under the generation that the context belongs to.
static uint32_t context_of(struct site *site) {
  uint64_t *note = &site_notes_of(site)->word;
  if (*note >> 32 != aggregator_generation()) {
    struct site_key key = site_key_of(site);
    uint32_t caller = aggregator_stack(key.frames, key.frame_count);
    uint32_t context = aggregator_allocation(caller, (struct text){key.name, key.name_size});
    *note = (uint64_t)aggregator_generation() << 32 | context;
  }
  return (uint32_t)*note;
}

static uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

// The site's totals are the truth. Events say when and where; none may report more than is left.
static void report(struct site *site, struct thread *thread, int64_t time,
                   struct site_totals amount) {
  struct site_totals totals = site_totals_of(site);
  struct site_totals *reported = &site_notes_of(site)->reported;
  uint64_t bytes = smaller(amount.bytes, totals.bytes - reported->bytes);
  uint64_t objects = smaller(amount.objects, totals.objects - reported->objects);
  if (!bytes && !objects) return;
  reported->bytes += bytes;
  reported->objects += objects;
  aggregator_make_room();
  samples_taken++;
  window.samples++;
  window.bytes += bytes;
  aggregator_add(thread, time, EVENT_ALLOC, context_of(site), bytes, objects);
}

static void report_event(void *thread, const struct ring_event *event) {
  report((struct site *)(uintptr_t)event->subject, thread, (int64_t)event->time,
         (struct site_totals){event->values[0], event->values[1]});
}

static void report_rest(void *unused, struct site *site) {
  (void)unused;
  report(site, NULL, clock_now(), (struct site_totals){UINT64_MAX, UINT64_MAX});
}

static void report_overflow(struct thread *thread, struct site_totals amount) {
  if (!amount.bytes && !amount.objects) return;
  window.bytes += amount.bytes;
  aggregator_add(thread, clock_now(), EVENT_ALLOC, aggregator_mark(MARK_OVERFLOW), amount.bytes,
                 amount.objects);
}

static bool collect(struct thread *thread) {
  _Atomic(uint64_t) *overflow = thread->alloc.overflow;
  report_overflow(thread, (struct site_totals){
                              atomic_exchange_explicit(&overflow[0], 0, memory_order_relaxed),
                              atomic_exchange_explicit(&overflow[1], 0, memory_order_relaxed)});
  return ring_drain(&thread->alloc.events, blocks, report_event, thread);
}

static void drain_thread(struct thread *thread) {
  ring_drain(&thread->alloc.events, blocks, report_event, thread);
}

static void drain_all(void *unused) {
  (void)unused;
  registry_each(drain_thread);
}

static void keep_under_ceiling(int64_t now) {
  if (window.samples < MOST_SAMPLES_A_SECOND / 2 && now - window.start < SECOND) return;
  uint64_t interval =
      weight_interval_for(options->alloc_interval_bytes, window.bytes, now - window.start);
  if (samples_taken >= SAMPLES_BEFORE_CEILING && interval != callback_interval()) {
    JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
    if (!jni) return;
    callback_set_interval(interval);
    jvm_leave(jni);
  }
  window.start = now;
  window.samples = window.bytes = 0;
}

static void maintain(int64_t now) {
  site_table_join();
  site_table_maintain(sites, &(struct site_reclaimer){drain_all, report_rest, NULL});
  if (!options->alloc_interval_given && !is_stopped) keep_under_ceiling(now);
}

static void publish(int64_t now, bool last) {
  (void)now;
  site_table_join();
  if (callback_dropped_events()) {
    drain_all(NULL);
    site_table_each(sites, report_rest, NULL);
  }
  report_overflow(NULL, callback_take_strays());
  aggregator_set_counter("alloc.current_interval_bytes", callback_interval());
  if (last) site_table_leave();
}

static void stop(void) {
  is_stopped = true;
}

static size_t memory(void) {
  return site_table_memory(sites);
}

const struct source alloc_source = {
    .start = start,
    .begin = begin,
    .thread_added = thread_added,
    .thread_exiting = thread_exiting,
    .collect = collect,
    .maintain = maintain,
    .publish = publish,
    .stop = stop,
    .memory = memory,
};
