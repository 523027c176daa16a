// How the `memory` option is shared out. Each part enforces its own share.
#ifndef DUNLIN_AGENT_MEMORY_PLAN_H
#define DUNLIN_AGENT_MEMORY_PLAN_H

#include "agent/options/options.h"

struct memory_plan {
  size_t threads, walks, blocks, sites, native, aggregator, recorder;
  uint32_t depth;  // the `depth` option, lowered if a few such stacks would not fit
};

static inline struct memory_plan memory_plan_for(const struct options *options) {
  size_t part = options->memory_bytes / 32;
  size_t deepest = options->memory_bytes / 1024;
  // The site table fills whatever it gets, and is quicker when small.
  size_t enough_for_sites = (2 << 20) + options->depth * (size_t)96;
  // The three parts left over are for the agent's code, its thread's stack and its fixed tables.
  struct memory_plan plan = {
      .threads = 3 * part,
      .walks = 2 * part,
      .blocks = 4 * part,
      .sites = enough_for_sites < 4 * part ? enough_for_sites : 4 * part,
      .native = 4 * part,
      .aggregator = 4 * part,
      .recorder = 8 * part,
      .depth = options->depth < deepest ? options->depth : (uint32_t)deepest,
  };
  return plan;
}

#endif
