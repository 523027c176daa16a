// The symbols of the threads, JVMs and minutes that --by keeps apart.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_GROUPS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_GROUPS_H

#include "agent/recording/reader.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/symbols.h"

uint32_t group_of_thread(struct symbols *symbols, const struct thread *thread);
uint32_t group_of_run(struct symbols *symbols, const struct segment *segment);
uint32_t group_of_minute(struct symbols *symbols, uint64_t time_ns);

// Remembers the latest of them. Set the first two, and `run` for each segment.
struct groups {
  struct symbols *symbols;
  enum grouping grouping;
  uint32_t run;
  uint32_t minute;
};

// `thread` is a symbol. Gives 0 without a grouping.
uint32_t groups_find(struct groups *groups, uint32_t thread, uint64_t time_ns);

#endif
