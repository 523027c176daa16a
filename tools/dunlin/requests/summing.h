// Adds up the causes of the slow requests of each name.
#ifndef DUNLIN_TOOLS_DUNLIN_REQUESTS_SUMMING_H
#define DUNLIN_TOOLS_DUNLIN_REQUESTS_SUMMING_H

#include "tools/dunlin/requests/study.h"

struct summing {
  struct request_study *study;
  struct id_map names;   // places, by symbol
  struct id_map causes;  // places within their names
};

struct summing summing_create(struct request_study *study);
void summing_add(struct summing *summing, const struct slow_request *request,
                 uint64_t threshold_ns);

// Puts the study's names and their causes in order, and releases the rest.
void summing_finish(struct summing *summing);

#endif
