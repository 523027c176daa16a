// A first pass over a recording, which settles each name's threshold. It keeps only the few spans
// that reach too far from their own segment for a window of three segments to see them.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_SURVEY_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_SURVEY_H

#include "tools/dunlin/query/recording.h"
#include "tools/dunlin/query/span_table.h"

// How much later than its span's end a sample may be written.
#define SPAN_SLACK_NS (3 * NS_PER_SECOND)

struct span_survey {
  struct span_names names;
  struct span_table *far;  // for each entry of the recording that is the first of its run
  size_t entry_count;
  struct range reach;  // of the chosen spans that overlap the range
  uint32_t tags_seen;  // in the range
  bool is_recorded;
  uint64_t bytes_read, bytes_in_range;
  uint64_t visits;  // the walks along parents so far
};

// Names go to `symbols`, which must stay where it is.
struct span_survey *span_survey_take(const struct recording *recording, const struct query *query,
                                     struct symbols *symbols);

// By its name and its length.
static inline bool span_survey_chooses(const struct span_survey *survey,
                                       const struct kept_span *span) {
  const struct span_name *name = &survey->names.items[span->name];
  return name->is_chosen && span->duration_ns >= name->threshold.ns;
}

// Takes NULL too.
void span_survey_free(struct span_survey *survey);

#endif
