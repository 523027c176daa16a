#include "agent/alloc/alloc.h"

#include "agent/aggregate/aggregator.h"
#include "agent/alloc/callback.h"
#include "agent/alloc/weight.h"
#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/threads/registry.h"

static struct alloc_run {
  struct pool *blocks;
  struct site_table *sites;
  uint64_t base_interval;  // 0 while off
  uint32_t stretch;
  bool is_adaptive, was_on, has_warned;
  uint64_t samples_taken;
} run;

static bool owns_sampler;

// What was sampled since the interval was last chosen.
static struct window {
  int64_t start;
  uint64_t samples, bytes;
} window;

// An older JVM ignores a capability that it does not know, and lacks the function.
static bool jvm_has_sampler(void) {
  jint version = 0;
  (*jvmti)->GetVersionNumber(jvmti, &version);
  return version >= JVMTI_VERSION_11;
}

static const jvmtiCapabilities SAMPLER = {.can_generate_sampled_object_alloc_events = 1};

static bool set_interval(uint64_t interval) {
  owns_sampler = owns_sampler || (jvm_has_sampler() && jvm_add_capabilities(SAMPLER));
  return owns_sampler &&
         callback_set_interval(interval < LARGEST_INTERVAL ? interval : LARGEST_INTERVAL);
}

// Only one agent at a time can have it.
static void give_sampler_back(void) {
  if (!owns_sampler) return;
  jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, false);
  callback_set_interval(JVM_DEFAULT_INTERVAL);
  (*jvmti)->RelinquishCapabilities(jvmti, &SAMPLER);
  owns_sampler = false;
}

void alloc_prepare(const struct options *options) {
  if (options->alloc_interval_bytes) set_interval(options->alloc_interval_bytes);
}

static void start(const struct source_setting *setting, const struct options *options) {
  (void)options;
  run = (struct alloc_run){
      .blocks = setting->blocks, .sites = site_table_create(setting->site_memory), .stretch = 1};
  callback_start(setting, run.sites);
  callback_take_strays();
}

static void explain_absence(void) {
  const char *why = !jvm_has_sampler() ? "Allocation sampling is off: it needs JDK 11 or later."
                    : run.sites
                        ? "Allocation sampling is off: another agent is using the JVM's sampler."
                        : "Allocation sampling is off: there is no memory for its table.";
  if (!run.has_warned) aggregator_warn("note.alloc", why);
  run.has_warned = true;
}

static void configure(const struct options *options, uint32_t stretch) {
  uint64_t base = options->alloc_interval_bytes;
  bool is_adaptive = !options->alloc_interval_given;
  if (base == run.base_interval && stretch == run.stretch && is_adaptive == run.is_adaptive) return;
  // What the ceiling had chosen still holds when only the stretch changes.
  bool keeps_choice = base == run.base_interval && is_adaptive && run.is_adaptive;
  uint64_t unstretched = keeps_choice ? callback_interval() / run.stretch : base;
  if (!base) {
    give_sampler_back();
  } else if (!run.sites || !set_interval(unstretched * stretch)) {
    explain_absence();
    return;
  }
  run.base_interval = base;
  run.stretch = stretch;
  run.is_adaptive = is_adaptive;
  run.was_on |= base != 0;
  window = (struct window){.start = clock_now()};
  callback_watch_rate(is_adaptive);
  if (base) jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
  if (!run.was_on) return;
  aggregator_set_number("alloc.interval_bytes", base);
  aggregator_set_property("alloc.adaptive", is_adaptive ? "true" : "false");
}

static void thread_added(struct thread *thread) {
  atomic_store_explicit(&thread->alloc.interval, callback_interval(), memory_order_relaxed);
}

static void thread_exiting(struct thread *thread) {
  (void)thread;
  site_table_leave();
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
  run.samples_taken++;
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
  if (!run.blocks) return true;
  _Atomic(uint64_t) *overflow = thread->alloc.overflow;
  report_overflow(thread, (struct site_totals){
                              atomic_exchange_explicit(&overflow[0], 0, memory_order_relaxed),
                              atomic_exchange_explicit(&overflow[1], 0, memory_order_relaxed)});
  return ring_drain(&thread->alloc.events, run.blocks, report_event, thread);
}

static void drain_thread(struct thread *thread) {
  ring_drain(&thread->alloc.events, run.blocks, report_event, thread);
}

static void drain_all(void *unused) {
  (void)unused;
  registry_each(drain_thread);
}

static void keep_under_ceiling(int64_t now) {
  if (window.samples < MOST_SAMPLES_A_SECOND / 2 && now - window.start < SECOND) return;
  uint64_t interval =
      weight_interval_for(run.base_interval, window.bytes, now - window.start) * run.stretch;
  if (run.samples_taken >= SAMPLES_BEFORE_CEILING && interval != callback_interval()) {
    JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
    if (!jni) return;
    set_interval(interval);
    jvm_leave(jni);
  }
  window = (struct window){.start = now};
}

static void maintain(int64_t now) {
  if (!run.was_on) return;
  site_table_maintain(run.sites, &(struct site_reclaimer){drain_all, report_rest, NULL});
  if (run.base_interval && run.is_adaptive) keep_under_ceiling(now);
}

static void publish(int64_t now) {
  (void)now;
  if (!run.was_on) return;
  if (callback_dropped_events()) {
    drain_all(NULL);
    site_table_each(run.sites, report_rest, NULL);
  }
  report_overflow(NULL, callback_take_strays());
  aggregator_set_counter("alloc.current_interval_bytes",
                         run.base_interval ? callback_interval() : 0);
}

static void release(void) {
  give_sampler_back();
  if (run.sites) site_table_destroy(run.sites);
  run = (struct alloc_run){0};
}

static size_t memory(void) {
  return run.sites ? site_table_memory(run.sites) : 0;
}

const struct source alloc_source = {
    .event = EVENT_ALLOC,
    .thread_added = thread_added,
    .thread_exiting = thread_exiting,
    .start = start,
    .configure = configure,
    .collect = collect,
    .maintain = maintain,
    .publish = publish,
    .release = release,
    .memory = memory,
};
