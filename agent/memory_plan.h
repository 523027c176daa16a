// How the `memory` option is shared out. Each part enforces its own share.
#ifndef DUNLIN_AGENT_MEMORY_PLAN_H
#define DUNLIN_AGENT_MEMORY_PLAN_H

#include <sys/param.h>

#include "agent/options/options.h"

struct memory_plan {
  size_t threads, walks, blocks, sites, native, aggregator, recorder;
  size_t
      on_request;  // for the sources that are off by default, and can be switched on at any moment
  uint32_t depth;  // the `depth` option, lowered if a few such stacks would not fit
};

static inline struct memory_plan memory_plan_for(const struct options *options) {
  enum { SMALL = 16 << 20 };
  size_t memory = options->memory_bytes;
  // Sampling needs nearly all of a small cap, and half of the rest is plenty for it.
  size_t part = (MIN(memory, SMALL) + (memory - MIN(memory, SMALL)) / 2) / 32;
  // The site table fills whatever it gets, and is quicker when small.
  size_t enough_for_sites = (2 << 20) + options->depth * (size_t)96;
  struct memory_plan plan = {
      .threads = memory / 32 * 3 + (memory - MIN(memory, SMALL)) / 24,
      .walks = 2 * part,
      .blocks = 4 * part,
      .sites = MIN(enough_for_sites, 4 * part),
      .native = 4 * part,
      .aggregator = 4 * part,
      .recorder = 8 * part,
      .depth = (uint32_t)MIN(options->depth, memory / 1024),
  };
  // For the agent's code, its thread's stack and its fixed tables.
  size_t fixed = MIN(2 * part, 2 << 20);
  plan.on_request = memory - fixed - plan.threads - plan.walks - plan.blocks - plan.sites -
                    plan.native - plan.aggregator - plan.recorder;
  return plan;
}

#endif
