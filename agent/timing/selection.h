// Which methods a list of patterns picks. docs/options.md has the rules. Names are spelled as in a
// class file. After selection_init, for any number of threads; nothing here waits.
#ifndef DUNLIN_AGENT_TIMING_SELECTION_H
#define DUNLIN_AGENT_TIMING_SELECTION_H

#include <stdatomic.h>

#include "agent/options/patterns.h"

struct method_pattern {
  struct text name, parameters;
  bool excludes;
  bool may_be_class;  // it ends in a whole name
};

struct selection {
  size_t count;
  struct method_pattern patterns[MOST_PATTERNS];
  _Atomic(uint64_t) matched;              // a bit for each pattern
  char bytes[PATTERN_LIST_SIZE / 2 * 3];  // modified UTF-8 is up to half as long again
};

void selection_init(struct selection *selection, const char *list);

// By the class's name alone. SOME may turn out to be none.
enum coverage { COVERS_NONE, COVERS_SOME, COVERS_ALL };
enum coverage selection_of_class(struct selection *selection, struct text holder);

// An empty descriptor stands for any overload.
bool selection_has(struct selection *selection, struct text holder, struct text name,
                   struct text descriptor);

// Whether the pattern on this line of the list has picked or excluded anything so far.
bool selection_has_matched(const struct selection *selection, size_t line);

#endif
