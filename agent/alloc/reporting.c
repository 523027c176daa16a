#include "agent/alloc/reporting.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/alloc/callback.h"
#include "agent/alloc/creator.h"
#include "agent/alloc/exact.h"
#include "agent/alloc/live.h"
#include "agent/alloc/missed.h"
#include "agent/jvm/pause_log.h"
#include "agent/threads/registry.h"

static struct pool *blocks;
static struct site_table *sites;
static struct reported totals;

// Where and when.
struct origin {
  struct thread *thread;
  int64_t time;
  uint64_t latest_pause;
  uint64_t span;
};

void reporting_start(struct pool *shared_blocks, struct site_table *table) {
  blocks = shared_blocks;
  sites = table;
  totals = (struct reported){0};
}

struct reported reporting_totals(void) {
  return totals;
}

static struct origin just_now(struct thread *thread) {
  return (struct origin){thread, clock_now(), pause_log_latest(), 0};
}

static uint32_t name_site(struct site_key key) {
  bool is_exact =
      key.frame_count && key.frames[key.frame_count - 1] == raw_word(RAW_MARK, MARK_CREATOR);
  uint32_t caller = is_exact ? creator_context(key.frames, key.frame_count)
                             : aggregator_stack(key.frames, key.frame_count);
  return aggregator_allocation(caller, (struct text){key.name, key.name_size});
}

// A site's note holds its context, under the generation that the context belongs to.
static uint32_t context_of(struct site *site) {
  uint64_t *note = &site_notes_of(site)->word;
  if (*note >> 32 != aggregator_generation()) {
    *note = (uint64_t)aggregator_generation() << 32 | name_site(site_key_of(site));
  }
  return (uint32_t)*note;
}

static void add(struct origin origin, uint32_t context, struct site_totals amount) {
  totals.bytes += amount.bytes;
  aggregator_add_sample(&(struct sample){
      .time_ns = aggregator_epoch_time(origin.time),
      .thread = aggregator_thread(origin.thread, origin.time),
      .context = context,
      .event = EVENT_ALLOC,
      .values = {amount.bytes, amount.objects, [ALLOC_PAUSES_BEFORE] = origin.latest_pause + 1},
      .span = origin.span,
  });
}

// The site's totals are the truth. Events say when and where; none may report more than is left.
static void report(struct site *site, struct origin origin, struct site_totals amount) {
  struct site_totals counted = site_totals_of(site);
  struct site_totals *reported = &site_notes_of(site)->reported;
  amount.bytes = MIN(amount.bytes, counted.bytes - reported->bytes);
  amount.objects = MIN(amount.objects, counted.objects - reported->objects);
  if (!amount.bytes && !amount.objects) return;
  reported->bytes += amount.bytes;
  reported->objects += amount.objects;
  aggregator_make_room();
  totals.samples++;
  add(origin, context_of(site), amount);
}

static struct site *site_in(const struct ring_event *event) {
  return (struct site *)(uintptr_t)event->subject;
}

static struct site_totals amount_in(const struct ring_event *event) {
  return (struct site_totals){event->values[0], (uint32_t)event->values[1]};
}

static void report_event(void *thread, const struct ring_event *event) {
  report(site_in(event),
         (struct origin){thread, (int64_t)event->time, event->values[1] >> 32, event->span},
         amount_in(event));
}

static void report_followed(void *thread, const struct ring_event *event) {
  aggregator_make_room();
  live_add(event->time, amount_in(event), (uint32_t)(event->values[1] >> 32),
           aggregator_thread(thread, clock_now()),
           site_in(event) ? context_of(site_in(event)) : aggregator_mark(MARK_OVERFLOW));
}

// This thread maintains the table, so the site outlasts the read section.
static void report_count(void *thread, struct count_key counted, struct count count) {
  struct origin origin = {thread, .time = clock_now()};
  struct site_key key = exact_site_of(counted, &origin.latest_pause);
  struct site_totals amount = {count.sum, count.times};
  site_table_enter();
  struct site *site = site_table_count(sites, &key, 0, amount);
  site_table_exit();
  if (site) {
    report(site, origin, amount);
  } else {
    aggregator_make_room();
    add(origin, name_site(key), amount);
  }
}

static void report_rest(void *unused, struct site *site) {
  (void)unused;
  report(site, just_now(NULL), (struct site_totals){UINT64_MAX, UINT64_MAX});
}

static void report_marked(struct thread *thread, enum mark mark, struct site_totals amount) {
  if (amount.bytes || amount.objects) add(just_now(thread), aggregator_mark(mark), amount);
}

static void report_missed(struct thread *thread, uint64_t bytes) {
  totals.missed_bytes += bytes;
  report_marked(thread, MARK_NOT_COUNTED, (struct site_totals){.bytes = bytes});
}

static bool drain(struct thread *thread) {
  bool has_events = ring_drain(&thread->alloc.events, blocks, report_event, thread);
  return ring_drain(&thread->alloc.followed, blocks, report_followed, thread) && has_events;
}

static uint64_t take(_Atomic(uint64_t) *amount) {
  return atomic_exchange_explicit(amount, 0, memory_order_relaxed);
}

bool reporting_collect(struct thread *thread) {
  if (!blocks) return true;
  struct thread_alloc *own = &thread->alloc;
  report_marked(thread, MARK_OVERFLOW,
                (struct site_totals){take(&own->overflow[0]), take(&own->overflow[1])});
  report_missed(thread, take(&own->missed.bytes));
  bool has_counts = count_table_take(&own->counts, blocks, report_count, thread);
  return drain(thread) && has_counts;
}

static void drain_thread(struct thread *thread) {
  drain(thread);
}

static void drain_all(void *unused) {
  (void)unused;
  registry_each(drain_thread);
}

void reporting_maintain(void) {
  site_table_maintain(sites, &(struct site_reclaimer){drain_all, report_rest, NULL});
}

void reporting_publish(void) {
  if (capturing_dropped_events()) {
    drain_all(NULL);
    site_table_each(sites, report_rest, NULL);
  }
  report_marked(NULL, MARK_OVERFLOW, callback_take_strays());
}

void reporting_add_silent_threads(JNIEnv *jni) {
  struct thread *self = registry_self();
  struct thread *thread;
  for (size_t i = 0; (thread = registry_record(i)); i++) {
    if (thread != self) report_missed(thread, missed_by_silent_thread(jni, thread));
  }
}
