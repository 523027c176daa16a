// Gives a segment's samples one by one, as far as the selectors choose them. They are the ones that
// merge_segment would add up.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SIEVE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SIEVE_H

#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/span_window.h"

struct sieve {
  struct segment *segment;
  const struct recording *recording;
  struct span_window *requests;
  bool *threads;
  uint8_t *matches;  // by context; NULL without --include and --exclude
};

// `requests` is NULL, or has entered the segment.
struct sieve sieve_create(struct segment *segment, const struct recording *recording,
                          const struct query *query, struct span_window *requests);

// `kinds` has a bit for each event_kind. Goes on from where the segment is.
bool sieve_next(struct sieve *sieve, unsigned kinds, struct sample *sample);

void sieve_release(struct sieve *sieve);

#endif
