#include "agent/nativemem/reporting.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/aggregate/frames.h"
#include "agent/native/native.h"
#include "agent/nativemem/blocks.h"
#include "agent/nativemem/mappings.h"
#include "agent/threads/registry.h"

// A site with nothing live is kept for a while, or for good if its peak is worth knowing.
enum { SECONDS_KEPT_IDLE = 20, NOTABLE_PEAK = 4 << 20 };

static const char *const ALLOCATORS[ALLOCATOR_COUNT] = {
    [BY_MALLOC] = "malloc",
    [BY_CALLOC] = "calloc",
    [BY_REALLOC] = "realloc",
    [BY_POSIX_MEMALIGN] = "posix_memalign",
    [BY_ALIGNED_ALLOC] = "aligned_alloc",
    [BY_MEMALIGN] = "memalign",
    [BY_VALLOC] = "valloc",
    [BY_PVALLOC] = "pvalloc",
    [BY_NEW] = "operator new",
    [BY_NEW_ARRAY] = "operator new[]",
    [BY_MMAP] = "mmap",
    [BY_MREMAP] = "mremap",
    [BY_PTHREAD_CREATE] = "pthread_create",
};

#define EACH(site, sites)                                              \
  for (struct call_site * (site) = call_sites_next(sites, NULL); site; \
       (site) = call_sites_next(sites, site))

// The C++ library's operator new is seen where it calls malloc.
static bool is_operator_new(uint64_t word) {
  static const char NAME[] = "operator new";
  struct native_name name;
  return raw_tag_of(word) == RAW_NATIVE && native_name_of(raw_payload(word), &name) &&
         !text_equal(name.library, text_of("libjvm.so")) && name.function.size >= sizeof NAME - 1 &&
         memcmp(name.function.bytes, NAME, sizeof NAME - 1) == 0;
}

static void name_site(struct call_site *site) {
  if (site->is_named) return;
  aggregator_make_room();
  uint64_t *words = aggregator_scratch();
  size_t size = call_site_read_stack(site, words);
  uint32_t context = size ? aggregator_stack(words + 1, size - 1) : aggregator_mark(MARK_OVERFLOW);
  if (size && !(size > 1 && is_operator_new(words[1]))) {
    context = aggregator_callee(context, frames_native(text_of(ALLOCATORS[words[0]])));
  }
  site->is_named = true;
  site->absent_share = size && words[0] >= BY_MMAP;
  site->level = aggregator_open_level(EVENT_NATIVE_LIVE, aggregator_thread(NULL, 0), context);
}

// `counts` is the site itself, or a tally of it.
static void report_counts(struct call_site *site, struct call_site *counts, struct thread *thread,
                          uint64_t span, int64_t now) {
  if (!atomic_load_explicit(&counts->calls, memory_order_relaxed)) return;
  name_site(site);
  aggregator_make_room();
  uint64_t calls = atomic_exchange_explicit(&counts->calls, 0, memory_order_relaxed);
  uint64_t bytes = atomic_exchange_explicit(&counts->bytes, 0, memory_order_relaxed);
  aggregator_add_sample(&(struct sample){
      .time_ns = aggregator_epoch_time(now),
      .thread = aggregator_thread(thread, now),
      .context = aggregator_level_context(site->level),
      .event = EVENT_NATIVE,
      .values = {bytes, calls},
      .span = span,
  });
  site->idle_spells = 0;
}

// Of all threads, unless one is given.
static void report_tallies(struct tracker *tracker, struct thread *only, int64_t now) {
  EACH(tally, tracker->tallies) {
    uint64_t words[2];
    if (!call_site_read_stack(tally, words)) continue;
    uint64_t word = words[0], span = words[1];
    if (only && thread_tid(only) != (uint32_t)word) continue;
    struct call_site *site = call_sites_at(tracker->sites, (uint32_t)(word >> 32));
    bool has_retired = call_site_retire(tally);
    report_counts(site, tally, only ? only : registry_recall((uint32_t)word), span, now);
    if (!has_retired) continue;
    call_sites_remove(tracker->tallies, tally);
    call_site_release(site);
  }
}

void native_report_allocations(struct tracker *tracker, int64_t now) {
  report_tallies(tracker, NULL, now);
  EACH(site, tracker->sites) {
    name_site(site);
    report_counts(site, site, NULL, 0, now);
  }
}

void native_report_thread(struct tracker *tracker, struct thread *thread, int64_t now) {
  if (call_sites_count(tracker->tallies)) report_tallies(tracker, thread, now);
}

// A thinning may be halfway between two of a hook's steps.
static uint64_t amount(const _Atomic(int64_t) *count) {
  int64_t value = atomic_load_explicit(count, memory_order_relaxed);
  return (uint64_t)MAX(value, 0);
}

void native_measure_sites(struct tracker *tracker) {
  blocks_measure(tracker);
  mappings_measure(tracker);
  EACH(site, tracker->sites) {
    name_site(site);
    uint64_t live = amount(&site->live_bytes);
    if (live) site->absent_share = (double)MIN(site->absent_bytes, live) / (double)live;
    site->absent_bytes = 0;
  }
}

static void set_level(struct call_site *site) {
  tracker_raise_peak(site);
  uint64_t live = amount(&site->live_bytes);
  aggregator_set_level(
      site->level,
      (uint64_t[]){
          [NATIVE_LIVE_BYTES] = live,
          [NATIVE_LIVE_BLOCKS] = (amount(&site->live_blocks) + BLOCK_PARTS / 2) / BLOCK_PARTS,
          [NATIVE_PEAK_BYTES] = MAX(live, amount(&site->peak_bytes)),
          [NATIVE_RESIDENT_BYTES] = live - (uint64_t)(site->absent_share * (double)live + 0.5),
      });
}

static bool recycle(struct tracker *tracker, struct call_site *site, int64_t now) {
  if (!call_site_retire(site)) return false;
  report_counts(site, site, NULL, 0, now);
  aggregator_close_level(site->level);
  call_sites_remove(tracker->sites, site);
  return true;
}

void native_report_levels(struct tracker *tracker, int64_t now) {
  EACH(site, tracker->sites) {
    if (site->idle_spells < SECONDS_KEPT_IDLE) {
      site->idle_spells++;
    } else if (amount(&site->peak_bytes) < NOTABLE_PEAK && recycle(tracker, site, now)) {
      continue;
    }
    set_level(site);
  }
}

void native_recycle_sites(struct tracker *tracker, int64_t now) {
  size_t enough = call_sites_capacity(tracker->sites) / 5 * 2;
  for (uint64_t peak = 4 << 10; peak && call_sites_count(tracker->sites) > enough; peak <<= 10) {
    EACH(site, tracker->sites) {
      if (amount(&site->peak_bytes) < peak) recycle(tracker, site, now);
    }
  }
  // A stack that comes again then gets a second site, so the longest idle go first.
  for (int idle = SECONDS_KEPT_IDLE; call_sites_stack_share(tracker->sites) > 0.3; idle /= 4) {
    EACH(site, tracker->sites) {
      if (site->is_named && site->idle_spells >= idle) call_sites_drop_stack(tracker->sites, site);
    }
    if (!idle) break;
  }
}

void native_close_levels(struct tracker *tracker) {
  EACH(site, tracker->sites) aggregator_close_level(site->level);
}
