// The names of spans, which hold across segments and runs, and which of them a query chooses.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_NAMES_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_NAMES_H

#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/scope.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/query/threshold.h"
#include "tools/dunlin/support/memory.h"

// A pattern may choose one overload, and then its symbol has two of these.
struct span_name {
  uint32_t symbol;
  bool is_chosen;
  bool is_in_range;
  struct threshold threshold;
};

// Ids start at 1.
struct span_names {
  const struct query *query;
  const struct scope *scope;
  struct symbols *symbols;
  struct span_name *items;
  size_t count, capacity;
  struct id_map ids;
};

struct span_names span_names_create(const struct query *query, const struct scope *scope,
                                    struct symbols *symbols);
void span_names_release(struct span_names *names);

struct named_thread {
  uint32_t symbol;
  bool is_in_scope;
};

// Translates one segment's ids, each the first time that it is asked for.
struct span_namer {
  struct span_names *names;
  const struct segment *segment;
  uint32_t *frames;
  struct named_thread *threads;
  struct builder scratch;
};

struct span_namer span_namer_create(struct span_names *names, const struct segment *segment);

// Gives a name's id. The names may move.
uint32_t span_namer_name(struct span_namer *namer, uint32_t frame_id);
struct named_thread span_namer_thread(struct span_namer *namer, uint32_t id);

void span_namer_release(struct span_namer *namer);

#endif
