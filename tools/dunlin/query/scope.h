// The selectors that choose part of a recording: times, runs and threads.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SCOPE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SCOPE_H

#include "agent/recording/reader.h"
#include "tools/dunlin/query/moment.h"
#include "tools/dunlin/query/pattern.h"
#include "tools/dunlin/support/flags.h"

// Start from zero.
struct scope {
  char *path;
  struct moment from;
  struct moment to;
  uint64_t last_ns;  // 0: not given
  struct patterns threads;
  struct patterns jvms;
  struct patterns services;
  struct patterns labels;
  const char *host;            // NULL: any
  const struct scope *within;  // if not NULL, a run must be in that scope too
};

struct flag_set scope_flags(struct scope *scope);

// Takes `DIR` or `DIR@FROM..TO`, after the flags.
enum status scope_set_path(struct scope *scope, const char *operand);

bool scope_chooses_runs(const struct scope *scope);
bool scope_has_run(const struct scope *scope, const struct segment *segment);
bool scope_has_thread(const struct scope *scope, const struct thread *thread);

// For each of the segment's threads, whether it is in scope. Release it with free.
bool *scope_choose_threads(const struct scope *scope, const struct segment *segment);

void scope_release(struct scope *scope);

#endif
