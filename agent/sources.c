#include "agent/sources.h"

#include "agent/alloc/alloc.h"
#include "agent/api/binding.h"
#include "agent/counters/counters.h"
#include "agent/cpu/cpu.h"
#include "agent/footprint/footprint.h"
#include "agent/locks/locks.h"
#include "agent/nativemem/nativemem.h"
#include "agent/pauses/pauses.h"
#include "agent/spans/spans.h"
#include "agent/stalls/stalls.h"
#include "agent/timing/timing.h"
#include "agent/wall/wall.h"

static const struct source *const SOURCES[] = {
    &cpu_source,    &alloc_source,     &counters_source,  &timing_source,
    &pauses_source, &nativemem_source, &footprint_source, &locks_source,
    &stalls_source, &wall_source,      &spans_source,     &api_source,
    NULL,
};

#define EACH_WITH(function)                                       \
  for (const struct source *const *each = SOURCES; *each; each++) \
    if ((*each)->function)

void sources_thread_added(struct thread *thread) {
  EACH_WITH(thread_added) {
    (*each)->thread_added(thread);
  }
}

void sources_thread_exiting(struct thread *thread) {
  EACH_WITH(thread_exiting) {
    (*each)->thread_exiting(thread);
  }
}

void sources_start(const struct source_setting *setting, const struct options *options) {
  EACH_WITH(start) {
    (*each)->start(setting, options);
  }
}

void sources_configure(const struct options *options, const uint32_t stretch[EVENT_KIND_COUNT]) {
  EACH_WITH(configure) {
    (*each)->configure(options, stretch[(*each)->event]);
  }
}

void sources_pause(void) {
  EACH_WITH(pause) {
    (*each)->pause();
  }
}

void sources_resume(int64_t paused_ns) {
  EACH_WITH(resume) {
    (*each)->resume(paused_ns);
  }
}

bool sources_advance(void) {
  bool complete = true;
  EACH_WITH(advance) {
    complete &= (*each)->advance();
  }
  return complete;
}

bool sources_collect(struct thread *thread) {
  bool complete = true;
  EACH_WITH(collect) {
    complete &= (*each)->collect(thread);
  }
  return complete;
}

void sources_settle(struct thread *thread) {
  EACH_WITH(settle) {
    (*each)->settle(thread);
  }
}

void sources_maintain(int64_t now) {
  EACH_WITH(maintain) {
    (*each)->maintain(now);
  }
}

void sources_publish(int64_t now) {
  EACH_WITH(publish) {
    (*each)->publish(now);
  }
}

// A source loses something by stopping, so the rest are spared once the run is sure to go on.
bool sources_try_to_stop(int64_t deadline) {
  EACH_WITH(try_to_stop) {
    if (!(*each)->try_to_stop(deadline)) return false;
  }
  return true;
}

void sources_stop(void) {
  EACH_WITH(stop) {
    (*each)->stop();
  }
}

void sources_release(void) {
  EACH_WITH(release) {
    (*each)->release();
  }
}

size_t sources_memory(void) {
  size_t total = 0;
  EACH_WITH(memory) {
    total += (*each)->memory();
  }
  return total;
}

int64_t sources_exact_cost_ns(enum event_kind event) {
  int64_t total = 0;
  EACH_WITH(exact_cost_ns) {
    if ((*each)->event == event) total += (*each)->exact_cost_ns();
  }
  return total;
}

void sources_add_sampling_costs(int64_t ns[EVENT_KIND_COUNT]) {
  EACH_WITH(sampling_cost_ns) {
    ns[(*each)->event] += (*each)->sampling_cost_ns();
  }
}
