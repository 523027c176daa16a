// What matched a pattern and is not timed, each with its reason.
//
// Invariant: a name is listed once, under the first reason given for it.
// Progress: as for struct methods, which holds the names.
// Callers: skipped_add from any number of threads; the rest from the background thread.
#ifndef DUNLIN_AGENT_TIMING_SKIPPED_H
#define DUNLIN_AGENT_TIMING_SKIPPED_H

#include "agent/bytecode/rewrite.h"
#include "agent/calls/methods.h"

// An enum rewrite_obstacle is a reason too.
enum skip_reason {
  SKIP_INTRINSIC = OBSTACLE_COUNT,
  SKIP_HIDDEN,
  SKIP_RUNNING,
  SKIP_NEEDED_BY_PROBES,
  SKIP_LOADER,
  SKIP_UNREADABLE,
  SKIP_REFUSED,
  SKIP_NO_ROOM,
  SKIP_UNLISTED,
  SKIP_REASONS
};

struct skipped;

// NULL on failure.
struct skipped *skipped_create(size_t memory);
void skipped_destroy(struct skipped *skipped);
size_t skipped_memory(const struct skipped *skipped);

// With only a holder, the whole class.
void skipped_add(struct skipped *skipped, const struct method_names *names,
                 enum skip_reason reason);

struct skipped_sink {
  void (*set_property)(const char *key, const char *value);
  void (*set_counter)(const char *name, uint64_t value);
};

// Gives out the lists that have grown.
void skipped_publish(struct skipped *skipped, struct skipped_sink sink);

#endif
