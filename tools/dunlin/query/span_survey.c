#include "tools/dunlin/query/span_survey.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/query/coverage.h"
#include "tools/dunlin/support/progress.h"

// By this long after the range, a span that was sampled in it has been recorded, if only as open.
#define LOOK_AHEAD_NS NS_PER_MINUTE

struct run_survey {
  struct span_survey *survey;
  const struct recording *recording;
  size_t first, end;           // its entries
  struct span_table previous;  // the segment before's spans
  struct span_table open;      // those that began before the range's end and have not ended yet
};

static const struct segment_identity *identity_at(const struct run_survey *run, size_t index) {
  return &run->recording->list.entries[index].identity;
}

// Whether it may have samples beyond the segments next to its own.
static bool is_far(const struct run_survey *run, size_t index, const struct kept_span *span) {
  return (index >= run->first + 2 &&
          span_start_ns(span) <= identity_at(run, index - 2)->end_ns + SPAN_SLACK_NS) ||
         (index + 2 < run->end &&
          span->end_ns + SPAN_SLACK_NS >= identity_at(run, index + 1)->end_ns);
}

static void count_span(struct run_survey *run, const struct kept_span *span) {
  struct span_survey *survey = run->survey;
  struct span_name *name = &survey->names.items[span->name];
  struct range wanted = run->recording->wanted;
  if (!span_overlaps(span, wanted)) return;
  name->is_in_range = true;
  survey->tags_seen |= span->tags;
  if (!name->is_chosen) return;
  survey->reach.from_ns = MIN(survey->reach.from_ns, span_start_ns(span));
  survey->reach.to_ns = MAX(survey->reach.to_ns, span->end_ns + SPAN_SLACK_NS);
  threshold_add_span(&name->threshold, &survey->names.query->spans, span->duration_ns,
                     span->is_open || span->end_ns >= wanted.to_ns);
}

static bool has_ended_in(const struct span_table *table, uint64_t id) {
  const struct kept_span *span = span_table_find(table, id);
  return span != NULL && !span->is_open;
}

static void add_spans(struct run_survey *run, size_t index, struct segment *segment) {
  struct span_table *far = &run->survey->far[run->first];
  struct span_table spans = {0};
  span_table_add_segment(&spans, segment, &run->survey->names);
  size_t own_count = spans.count;
  for (size_t i = 0; i < run->open.count; i++) span_table_put(&spans, &run->open.items[i]);
  span_table_release(&run->open);
  for (size_t i = 0; i < spans.count; i++) {
    const struct kept_span *span = &spans.items[i];
    bool was_counted = has_ended_in(&run->previous, span->id) || has_ended_in(far, span->id);
    if (!was_counted && !span->is_open) count_span(run, span);
    if (!was_counted && span->is_open && span_start_ns(span) < run->recording->wanted.to_ns) {
      span_table_put(&run->open, span);
    }
    if (i < own_count && is_far(run, index, span)) span_table_put(far, span);
  }
  span_table_release(&run->previous);
  run->previous = spans;
}

static void add_histograms(struct run_survey *run, struct segment *segment) {
  struct span_names *names = &run->survey->names;
  struct span_namer namer = span_namer_create(names, segment);
  for (struct histogram histogram; segment_next_histogram(segment, &histogram);) {
    if (histogram.event != EVENT_SPAN) continue;
    if (!recording_wants_time(run->recording, histogram.time_ns)) continue;
    uint32_t id = span_namer_name(&namer, histogram.frame);
    names->items[id].is_in_range = true;
    if (names->items[id].is_chosen)
      threshold_add_histogram(&names->items[id].threshold, &histogram);
  }
  span_namer_release(&namer);
}

static void add_entry(struct run_survey *run, size_t index) {
  progress_show("Finding requests", run->survey->bytes_read, run->survey->bytes_in_range);
  run->survey->bytes_read += run->recording->list.entries[index].bytes;
  struct segment *segment = recording_peek(run->recording, index);
  if (segment == NULL) return;
  add_histograms(run, segment);
  add_spans(run, index, segment);
  run->survey->is_recorded |=
      segment_records(segment, &events[EVENT_SPAN]) || run->survey->names.count > 1;
  segment_free(segment);
}

// A request that began before the range is split whole, with the spans that it had in it then.
static void look_back(struct run_survey *run, size_t index) {
  struct span_survey *survey = run->survey;
  while (index-- > run->first && identity_at(run, index)->end_ns >= survey->reach.from_ns) {
    struct segment *segment = recording_peek(run->recording, index);
    if (segment == NULL) continue;
    struct span_table spans = {0};
    span_table_add_segment(&spans, segment, &survey->names);
    for (size_t i = 0; i < spans.count; i++) {
      if (is_far(run, index, &spans.items[i]))
        span_table_put(&survey->far[run->first], &spans.items[i]);
    }
    span_table_release(&spans);
    segment_free(segment);
  }
}

static void survey_run(struct run_survey *run) {
  struct range wanted = run->recording->wanted;
  if (identity_at(run, run->first)->start_ns >= wanted.to_ns) return;
  size_t index = run->first;
  while (index < run->end && identity_at(run, index)->end_ns + SPAN_SLACK_NS < wanted.from_ns)
    index++;
  size_t first_read = index;
  for (; index < run->end; index++) {
    uint64_t start_ns = identity_at(run, index)->start_ns;
    bool is_well_past = start_ns > wanted.to_ns && start_ns - wanted.to_ns > LOOK_AHEAD_NS;
    if (is_well_past && run->open.count == 0) break;
    add_entry(run, index);
  }
  for (size_t i = 0; i < run->open.count; i++) count_span(run, &run->open.items[i]);
  span_table_release(&run->open);
  span_table_release(&run->previous);
  if (run->survey->names.query->wants_latency) look_back(run, first_read);
}

struct span_survey *span_survey_take(const struct recording *recording, const struct query *query,
                                     struct symbols *symbols) {
  struct span_survey *survey = allocate(1, sizeof *survey);
  survey->names = span_names_create(query, recording->scope, symbols);
  survey->entry_count = recording->list.count;
  survey->far = allocate(survey->entry_count, sizeof *survey->far);
  survey->reach = recording->wanted;
  survey->bytes_in_range = recording_bytes(recording, NULL);
  for (size_t first = 0, end = 0; first < survey->entry_count; first = end) {
    end = recording_run_end(recording, first);
    if (recording->chosen[first])
      survey_run(&(struct run_survey){survey, recording, first, .end = end});
  }
  for (size_t id = 1; id < survey->names.count; id++) {
    threshold_settle(&survey->names.items[id].threshold, &query->spans);
  }
  return survey;
}

void span_survey_free(struct span_survey *survey) {
  if (survey == NULL) return;
  for (size_t i = 0; i < survey->entry_count; i++) span_table_release(&survey->far[i]);
  free(survey->far);
  span_names_release(&survey->names);
  free(survey);
}
