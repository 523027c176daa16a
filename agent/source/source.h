// One kind of event. A source captures on application threads, and its other functions move what it
// captured into the aggregator. Adding one takes a `struct source` and a row in agent/sources.c.
#ifndef DUNLIN_AGENT_SOURCE_SOURCE_H
#define DUNLIN_AGENT_SOURCE_SOURCE_H

#include <jni.h>

#include "agent/options/options.h"
#include "agent/os/doorbell.h"
#include "agent/profile/model.h"
#include "agent/threads/thread.h"
#include "lockfree/pool.h"
#include "lockfree/quota.h"

// What the sources share for one run. Application threads may use it only inside the gate.
struct source_setting {
  struct pool *blocks;          // for frame tables and rings
  struct doorbell *background;  // wakes the background thread early
  size_t site_memory, exact_memory;
  struct quota *spare;  // for the sources that are off by default, which give back what they took
  uint32_t depth;
  bool from_jvm_start;   // so all that the threads have done so far belongs to the run
  JNIEnv *start_up_jni;  // then, for the first `configure`
};

// Any function may be left out.
struct source {
  enum event_kind event;

  // On the thread that added the record, and on the exiting thread itself, also between runs.
  void (*thread_added)(struct thread *thread);
  void (*thread_exiting)(struct thread *thread);

  // The rest runs on the background thread, or before there is one.

  // A run begins, with the gate still closed. `options` holds for the run, but for the intervals.
  void (*start)(const struct source_setting *setting, const struct options *options);

  // Turns the source on or off, or changes its interval, which is then multiplied by `stretch`.
  // Follows `start`, and each change.
  void (*configure)(const struct options *options, uint32_t stretch);

  // For a trial: stops or resumes capturing at once, and leaves what was captured for the next
  // round. `paused_ns` is the length of the pause that ends. What is recorded need no longer add
  // up.
  void (*pause)(void);
  void (*resume)(int64_t paused_ns);

  // Goes on with a change that takes a while. True when it has taken effect. Also between runs.
  bool (*advance)(void);

  // Takes what a flagged thread captured. False when it must be tried again. Also between runs.
  bool (*collect)(struct thread *thread);

  // Once, after the last collect of a thread that has ended. Also between runs.
  void (*settle)(struct thread *thread);

  // After each round of collecting.
  void (*maintain)(int64_t now);

  // Before each flush: what is due once a second, properties and counters.
  void (*publish)(int64_t now);

  // For a source that does not use the gate. False when one of its threads has not left by the
  // deadline: the run then goes on.
  bool (*try_to_stop)(int64_t deadline);

  // The run ends, with the gate closed: reports all that is left.
  void (*stop)(void);

  // After the last flush, unless the process is ending.
  void (*release)(void);

  size_t (*memory)(void);

  // What a source with no interval to stretch has cost the application, as of `publish`.
  int64_t (*exact_cost_ns)(void);

  // What its samples have cost the application, if the threads' records do not count that.
  int64_t (*sampling_cost_ns)(void);
};

// Any thread or handler, after it has captured something.
static inline void source_wake_if_crowded(const struct source_setting *setting) {
  if (pool_in_use(setting->blocks) > pool_capacity(setting->blocks) / 2) {
    doorbell_ring(setting->background);
  }
}

#endif
