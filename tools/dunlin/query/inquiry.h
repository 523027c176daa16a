// A command's question to a recording. It owns the selectors, the recording and the profiles.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_INQUIRY_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_INQUIRY_H

#include "tools/dunlin/query/profile.h"

// Start from zero, and let the flags fill in the first two.
struct inquiry {
  struct scope scope;
  struct query query;
  struct recording recording;

  struct query queries[EVENT_KIND_COUNT];
  struct profile profiles[EVENT_KIND_COUNT];
  size_t count;
};

// `operand` names a recording or a collapsed file, and `implied` is as for query_settle.
enum status inquiry_open(struct inquiry *inquiry, const char *operand, const struct event *implied);

// Loads a profile, at most one for each event. Says why, and gives NULL, if that fails.
struct profile *inquiry_load(struct inquiry *inquiry, struct query query, reducer *reduce);

void inquiry_release(struct inquiry *inquiry);

#endif
