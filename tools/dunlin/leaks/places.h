// What the calling contexts of one segment are as sites, in terms that hold in every segment.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_PLACES_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_PLACES_H

#include "agent/recording/reader.h"
#include "tools/dunlin/leaks/owner.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/support/json.h"

struct place {
  // Hashes. Stacks that the query does not tell apart share the first. The second stands for the
  // innermost method of the application's own, and what it allocates by.
  uint64_t stack, origin;
  enum owner owner;
  bool is_mapping;
  bool is_chosen;  // by --include and --exclude
};

// Set the first two, and zero the rest.
struct places {
  const struct segment *segment;
  const struct query *query;
  struct frame_facts *frames;
  struct context_facts *contexts;
};

// Such frames are no part of a site's stack: each tier has stubs of its own, and method handles and
// reflection change their ways when hot.
bool is_relay(enum frame_kind kind, struct text class_name);

struct place place_of(struct places *places, uint32_t context);
void places_release(struct places *places);

// The frames' names, innermost first. With `to_origin`, they end at that method.
json_t *place_stack(const struct segment *segment, const struct query *query, uint32_t context,
                    bool to_origin);

// The name of that method, or null.
json_t *place_method(const struct segment *segment, const struct query *query, uint32_t context);

#endif
