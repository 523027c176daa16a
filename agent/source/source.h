// One kind of event. A source captures on application threads, and its other functions move what it
// captured into the aggregator. Adding one takes a `struct source` and a row in agent/sources.c.
#ifndef DUNLIN_AGENT_SOURCE_SOURCE_H
#define DUNLIN_AGENT_SOURCE_SOURCE_H

#include "agent/options/options.h"
#include "agent/os/doorbell.h"
#include "agent/threads/thread.h"
#include "lockfree/pool.h"

// What the sources share.
struct source_setting {
  const struct options *options;
  struct pool *blocks;          // for frame tables and rings
  struct doorbell *background;  // wakes the background thread early
  size_t site_memory;
};

// Only `start` must be given.
struct source {
  // Once the JVM is initialised, before any thread is added and before the background thread runs.
  // False leaves the source off, and nothing else is called.
  bool (*start)(const struct source_setting *setting);

  // Once every source has started, and threads can be added.
  void (*begin)(void);

  // On the thread that added the record, and on the exiting thread itself.
  void (*thread_added)(struct thread *thread);
  void (*thread_exiting)(struct thread *thread);

  // The rest runs on the background thread.

  // Takes what a flagged thread captured. False when it must be tried again.
  bool (*collect)(struct thread *thread);

  // Once, after the last collect of a thread that has ended or of a recording that is ending.
  void (*settle)(struct thread *thread);

  // After each round of collecting.
  void (*maintain)(int64_t now);

  // Before each flush: what is due once a second, properties and counters.
  void (*publish)(int64_t now, bool last);

  // Ends the capturing.
  void (*stop)(void);

  size_t (*memory)(void);
};

// Any thread or handler, after it has captured something.
static inline void source_wake_if_crowded(const struct source_setting *setting) {
  if (pool_in_use(setting->blocks) > pool_capacity(setting->blocks) / 2) {
    doorbell_ring(setting->background);
  }
}

#endif
