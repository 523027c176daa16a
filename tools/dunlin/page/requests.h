// A page's requests: the counts and lengths of all spans, and the slowest with their stacks.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_REQUESTS_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_REQUESTS_H

#include "tools/dunlin/page/placer.h"
#include "tools/dunlin/query/span_window.h"

struct requests {
  struct web_page *page;
  const struct recording *recording;
  struct query query;
  struct span_survey *survey;
  struct span_window tagged;  // in use if it has a survey
  struct builder jvm;         // of the spans that it retires

  // Which of the slowest requests a span is part of.
  struct membership *memberships;  // from 1
  size_t membership_count, membership_capacity;
  struct id_map first_memberships;
};

// Finds the slowest, in passes of its own. `requests` must stay where it is.
enum status requests_start(struct requests *requests, struct web_page *page,
                           struct recording *recording);

// Rewinds the segment.
void requests_add_segment(struct requests *requests, struct placer *placer,
                          const struct segment_entry *entry, struct segment *segment);

// Adds a sample of any time to the stacks of the slowest requests that it fell in.
void requests_add_sample(const struct requests *requests, struct placer *placer,
                         const struct sample *sample);

// Adds the last spans, and releases the rest.
void requests_finish(struct requests *requests);

// Adds a histogram of the frame `name`.
void lengths_add(struct sheet *lengths, uint32_t name, uint32_t bucket,
                 const struct histogram *histogram);

#endif
