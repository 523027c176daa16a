// A key is a head word, the site, and then the type and the label, padded with zeros.
#include "agent/counters/counts.h"

#include <stdio.h>

#include "agent/aggregate/aggregator.h"
#include "agent/aggregate/frames.h"
#include "agent/counters/named.h"
#include "agent/stack/java_names.h"
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"

enum { WORD = sizeof(uint64_t), TEXT_START = 1 + RAW_WORDS_PER_FRAME };
enum { LONGEST_TEXT = (LONGEST_COUNT_KEY - TEXT_START) * WORD };
_Static_assert((int)TITLE_COMPILATIONS == THREAD_TITLES, "a thread has an overflow for each");

static const char *const TITLES[TITLE_COUNT] = {
    [TITLE_EXCEPTIONS] = "Exceptions created", [TITLE_CLASSES] = "Classes loaded",
    [TITLE_THREADS] = "Threads started",       [TITLE_NAMED] = "Application counters",
    [TITLE_COMPILATIONS] = "Methods compiled", [TITLE_PAUSES] = "GC pauses",
};

union head {
  uint64_t word;
  struct {
    uint16_t title, named;
    uint16_t type_size, label_size;
  };
};

static struct source_setting setting;
static atomic_bool has_run, is_open;
static bool has_reported_named;
static _Atomic(uint64_t) strays[THREAD_TITLES];

void counts_start(const struct source_setting *shared) {
  setting = shared ? *shared : (struct source_setting){0};
  for (int i = 0; i < THREAD_TITLES; i++)
    atomic_store_explicit(&strays[i], 0, memory_order_relaxed);
  has_reported_named = false;
  // Release: pairs with the acquire in enter_if.
  atomic_store_explicit(&has_run, shared != NULL, memory_order_release);
}

void counts_set_open(bool open) {
  // Release: pairs with the acquire in enter_if.
  atomic_store_explicit(&is_open, open, memory_order_release);
}

static bool enter_if(atomic_bool *condition, struct thread **thread) {
  // Acquire: pairs with the release in counts_start or counts_set_open.
  if (!atomic_load_explicit(condition, memory_order_acquire)) return false;
  *thread = registry_self();
  return !*thread || gate_enter(*thread);
}

bool counts_enter(struct thread **thread) {
  return enter_if(&is_open, thread);
}

void counts_leave(struct thread *thread, int64_t start, uint32_t times) {
  if (!thread) return;
  if (start) {
    int64_t cost = thread_count_cost(thread, COUNT_COUNTERS_NS, start, &thread->counters.last_cost);
    thread_count(thread, COUNT_COUNTERS_NS, (uint64_t)cost * (times - 1));
  }
  gate_leave(thread);
}

static struct count_key key_of(const struct counted *counted, uint64_t words[LONGEST_COUNT_KEY]) {
  struct text type = counted->type, label = counted->label;
  size_t size = TEXT_START + (type.size + label.size + WORD - 1) / WORD;
  words[size - 1] = 0;
  words[0] = (union head){.title = (uint16_t)counted->title,
                          .named = counted->named,
                          .type_size = (uint16_t)type.size,
                          .label_size = (uint16_t)label.size}
                 .word;
  memcpy(words + 1, counted->site.words, sizeof counted->site.words);
  char *text = (char *)(words + TEXT_START);
  if (type.size) memcpy(text, type.bytes, type.size);
  if (label.size) memcpy(text + type.size, label.bytes, label.size);
  return (struct count_key){words, size};
}

static struct counted counted_in(struct count_key key) {
  union head head = {key.words[0]};
  const char *text = (const char *)(key.words + TEXT_START);
  return (struct counted){head.title,
                          {text, head.type_size},
                          {text + head.type_size, head.label_size},
                          {{key.words[1], key.words[2]}},
                          head.named};
}

// A flood of names must leave blocks for the samplers.
static bool has_room(const struct counted *counted) {
  return counted->type.size + counted->label.size <= LONGEST_TEXT &&
         pool_in_use(setting.blocks) < pool_capacity(setting.blocks) / 8 * 7;
}

void counts_add(struct thread *thread, const struct counted *counted, uint64_t amount) {
  if (!thread) {
    atomic_fetch_add_explicit(&strays[counted->title], amount, memory_order_relaxed);
    return;
  }
  struct thread_counters *own = &thread->counters;
  uint64_t words[LONGEST_COUNT_KEY];
  enum count_result result = has_room(counted) ? count_table_add(&own->counts, setting.blocks,
                                                                 key_of(counted, words), amount)
                                               : COUNT_REFUSED;
  if (result == COUNT_OF_KNOWN_KEY) return;
  if (result == COUNT_REFUSED &&
      atomic_fetch_add_explicit(&own->overflow[counted->title], amount, memory_order_relaxed)) {
    return;
  }
  registry_flag(thread);
  source_wake_if_crowded(&setting);
}

void counts_add_named(uint16_t id, uint64_t amount) {
  struct thread *thread;
  if (!enter_if(&has_run, &thread)) return;
  int64_t start = counts_start_if_timed(thread);
  counts_add(thread, &(struct counted){TITLE_NAMED, .named = id}, amount);
  counts_leave(thread, start, QUICK_COUNTS_PER_TIMING);
}

static uint32_t entry_frame(const struct counted *counted) {
  static struct java_name name;
  struct text type = counted->type, label = counted->label;
  char text[LONGEST_TEXT + sizeof " ()"];
  if (counted->named) return named_frame(counted->named);
  if (!type.size && !label.size) return frames_mark(MARK_OVERFLOW);
  if (!label.size) {
    snprintf(text, sizeof text, "L%.*s;", (int)type.size, type.bytes);
    return frames_class(text_of(text));
  }
  if (type.size) {
    java_name_set(&name, type);
    type = java_name_as_class(&name);
    snprintf(text, sizeof text, "%.*s (%.*s)", (int)type.size, type.bytes, (int)label.size,
             label.bytes);
    label = text_of(text);
  }
  java_name_set(&name, label);
  return frames_label(java_name_as_text(&name));
}

static uint32_t context_of(const struct counted *counted) {
  uint32_t context = aggregator_callee(CONTEXT_ROOT, frames_label(text_of(TITLES[counted->title])));
  context = aggregator_callee(context, entry_frame(counted));
  return site_is_given(counted->site) ? aggregator_callee(context, site_frame(counted->site))
                                      : context;
}

static void report(struct thread *thread, const struct counted *counted, uint64_t times) {
  if (!times) return;
  if (counted->title == TITLE_NAMED && !has_reported_named) {
    aggregator_set_number("counters.named", 1);
    has_reported_named = true;
  }
  aggregator_make_room();
  aggregator_add(thread, clock_now(), EVENT_COUNTER, context_of(counted), times, 0);
}

void counts_report(const char *group, const struct counted *counted, uint64_t times) {
  if (!times) return;
  aggregator_make_room();
  aggregator_add_sample(&(struct sample){
      .time_ns = aggregator_epoch_time(clock_now()),
      .thread = aggregator_thread_group(group),
      .context = context_of(counted),
      .event = EVENT_COUNTER,
      .values = {times},
  });
}

static void report_key(void *thread, struct count_key key, struct count count) {
  struct counted counted = counted_in(key);
  report(thread, &counted, count.sum);
}

static void report_overflow(struct thread *thread, _Atomic(uint64_t) overflow[THREAD_TITLES]) {
  for (int i = 0; i < THREAD_TITLES; i++) {
    report(thread, &(struct counted){.title = (enum title)i},
           atomic_exchange_explicit(&overflow[i], 0, memory_order_relaxed));
  }
}

bool counts_collect(struct thread *thread) {
  if (!setting.blocks) return true;
  report_overflow(thread, thread->counters.overflow);
  return count_table_take(&thread->counters.counts, setting.blocks, report_key, thread);
}

void counts_collect_strays(void) {
  report_overflow(NULL, strays);
}
