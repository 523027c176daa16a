// The way of a count from an application thread to the recording.
//
// Invariant: each add is reported once and under its title: with its entry from the thread's table,
// or else as `[overflow]`.
// Progress: entering, adding and leaving are wait-free, but for a thread's first registration.
// Callers: those from any thread, not in a handler; the rest from the background thread.
#ifndef DUNLIN_AGENT_COUNTERS_COUNTS_H
#define DUNLIN_AGENT_COUNTERS_COUNTS_H

#include "agent/counters/site.h"
#include "agent/source/source.h"

// Those that application threads count come first.
enum title {
  TITLE_EXCEPTIONS,
  TITLE_CLASSES,
  TITLE_THREADS,
  TITLE_NAMED,
  TITLE_COMPILATIONS,
  TITLE_PAUSES,
  TITLE_COUNT
};

// An entry is a class, a label, both, or a named counter. With none of them it is `[overflow]`.
struct counted {
  enum title title;
  struct text type;   // `java/util/HashMap`
  struct text label;  // in modified UTF-8
  struct creation_site site;
  uint16_t named;  // see named.h
};

// False, with no need to leave, while nothing is counted. `*thread` is NULL for a thread that has
// no record, which may add and leave all the same.
bool counts_enter(struct thread **thread);
void counts_add(struct thread *thread, const struct counted *counted, uint64_t amount);
// `start`, unless it is 0, is when the work began, and stands for `times` as much work.
void counts_leave(struct thread *thread, int64_t start, uint32_t times);

// All three steps for one of the application's own counters, which count whenever there is a run.
void counts_add_named(uint16_t id, uint64_t amount);

// Two readings of the clock would be much of a quick count's cost, so few are timed.
enum { QUICK_COUNTS_PER_TIMING = 31 };

static inline int64_t counts_start_if_timed(struct thread *thread) {
  return thread && ++thread->counters.quick_counts % QUICK_COUNTS_PER_TIMING == 0 ? clock_now() : 0;
}

// For each run, while the gate is closed. NULL after it.
void counts_start(const struct source_setting *shared);
void counts_set_open(bool open);

// False when it must be tried again.
bool counts_collect(struct thread *thread);
void counts_collect_strays(void);

// Straight into the recording, for a group of threads that count nothing themselves.
void counts_report(const char *group, const struct counted *counted, uint64_t times);

#endif
