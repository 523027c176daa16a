// Why requests were slow: the slowest one by one, and all the slow ones of each name together. Only
// the requests that are under way in one segment are held at a time.
#ifndef DUNLIN_TOOLS_DUNLIN_REQUESTS_STUDY_H
#define DUNLIN_TOOLS_DUNLIN_REQUESTS_STUDY_H

#include "tools/dunlin/query/profile.h"
#include "tools/dunlin/requests/split.h"
#include "tools/dunlin/requests/spots.h"

// The spans that its samples name: its own, and those within it. One may be there several times.
struct members {
  uint64_t *ids;
  size_t count, capacity;
};

struct slow_request {
  struct kept_span span;  // with the trace and labels of those around it too
  uint64_t run_id;
  uint32_t name, parent_name;  // symbols; the second is 0 if there is none
  uint64_t samples;
  struct split split;
  struct members members;
};

struct cause_sum {
  struct cause cause;
  uint64_t requests;
  uint64_t main_requests, main_ns;  // those of which it was the longest cause
};

struct slow_name {
  uint32_t name;  // a symbol
  uint64_t threshold_ns;
  uint64_t requests, unsampled, ns;
  uint64_t parts_ns[PARTS];
  struct cause_sum *causes;  // the longest first
  size_t count, capacity;
};

struct request_study {
  struct spots spots;
  struct slow_request *slowest;  // the slowest first
  size_t slowest_count;
  struct slow_name *names;  // those with the most time first
  size_t name_count, name_capacity;
  bool has_wall;  // whether any segment had wall sampling on
};

// `profile` is of the span event, and gets more symbols. Release the study whatever the result.
// Unless the threshold was only implied, the slowest are among those that pass it.
enum status request_study_load(struct request_study *study, struct profile *profile,
                               struct recording *recording, size_t most_listed);

// The same from a survey for the span event, with the slowest of each of some equal parts of the
// range.
enum status request_study_spread(struct request_study *study, struct span_survey *survey,
                                 struct recording *recording, size_t parts, size_t most_listed);

void request_study_release(struct request_study *study);

#endif
