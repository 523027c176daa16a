// Fills a page from a recording. One pass gives all stacks, the timeline and the info. The slowest
// requests and the leaks take passes of their own, where spans or levels were recorded.
#include <stdlib.h>

#include "tools/dunlin/info/info.h"
#include "tools/dunlin/page/facts.h"
#include "tools/dunlin/page/fit.h"
#include "tools/dunlin/page/fold.h"
#include "tools/dunlin/page/levels.h"
#include "tools/dunlin/page/requests.h"
#include "tools/dunlin/query/overloads.h"
#include "tools/dunlin/query/selection.h"

struct load {
  struct web_page *page;
  struct recording *recording;
  const struct query *query;
  bool may_have[EVENT_KIND_COUNT];           // before the pass
  struct census censuses[EVENT_KIND_COUNT];  // those in use have `until_ns`
  struct coverage coverages[EVENT_KIND_COUNT];
  struct span_window chosen;    // in use if it has a survey
  struct requests requests;     // likewise
  struct info_collector *info;  // NULL for a file
};

static bool is_wanted(const struct load *load, const struct event *event) {
  if (load->query->is_of_file) return event == load->query->event;
  if (event->name == NULL) return false;
  return !query_chooses_spans(load->query) || event->has_spans ||
         event_is_of_process(kind_of(event));
}

// A run's last segment that has facts knows of every source that was ever on.
static void look_at_runs(struct load *load) {
  const struct recording *recording = load->recording;
  for (size_t first = 0, end = 0; first < recording->list.count; first = end) {
    end = recording_run_end(recording, first);
    bool has_facts = !recording->chosen[first];
    for (size_t i = end; !has_facts && i-- > first;) {
      struct segment *segment = recording_peek(recording, i);
      if (segment == NULL) continue;
      has_facts = segment->property_count > 0;
      for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        load->may_have[kind] |= segment_property(segment, events[kind].interval_property) != NULL ||
                                segment->totals[kind].records > 0;
      }
      segment_free(segment);
    }
  }
}

static enum status prepare(struct load *load) {
  struct web_page *page = load->page;
  look_at_runs(load);
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    struct layer *layer = &page->layers[kind];
    const struct event *levels = query_levels(&layer->query);
    if (levels == NULL || !load->may_have[kind] || !is_wanted(load, &events[kind])) continue;
    load->censuses[kind] = census_take(
        load->recording, levels, load->query->grouping == BY_JVM ? CENSUS_ALL : CENSUS_RUNNING);
    layer->is_recorded = load->censuses[kind].was_ever_on;
  }
  if (query_chooses_spans(load->query)) {
    load->chosen = (struct span_window){
        span_survey_take(load->recording, &page->layers[EVENT_CPU].query, &page->frames),
        .recording = load->recording};
  }
  if (!page->has_time) return STATUS_DONE;
  load->info = info_begin(load->recording);
  if (!load->may_have[EVENT_SPAN]) return STATUS_DONE;
  return requests_start(&load->requests, page, load->recording);
}

static void add_sample(struct load *load, struct placer *placer, const struct sample *sample) {
  struct web_page *page = load->page;
  struct layer *layer = &page->layers[sample->event];
  bool is_of_process = event_is_of_process(sample->event);
  layer->is_recorded = true;
  if (sample->event == EVENT_SPAN && page->has_time) return;
  if (!is_of_process && !placer_chooses(placer, sample)) return;
  if (sample->span != 0 && load->requests.survey != NULL) {
    requests_add_sample(&load->requests, placer, sample);
  }
  if (!recording_wants(load->recording, sample)) return;
  if (!is_of_process && load->chosen.survey != NULL &&
      !span_window_admits(&load->chosen, sample->span))
    return;
  uint32_t bucket = timeline_bucket(&page->timeline, sample->time_ns);
  timeline_add_sample(&page->timeline, bucket, sample);
  if (is_of_process) return;
  uint64_t values[ROW_VALUES] = {0};
  values_add_sample(values, 0, sample);
  struct cell_key key = {placer_node(placer, layer, false, sample),
                         placer_thread(placer, sample->thread), bucket};
  sheet_add(&layer->stacks, key, values);
}

static void add_timed_lengths(struct load *load, struct placer *placer, struct segment *segment) {
  struct web_page *page = load->page;
  for (struct histogram each; segment_next_histogram(segment, &each);) {
    if (each.event != EVENT_TIME || !placer->is_in_scope[each.thread]) continue;
    if (!recording_wants_time(load->recording, each.time_ns)) continue;
    lengths_add(&page->layers[EVENT_TIME].lengths, placer_timed_frame(placer, each.frame),
                timeline_bucket(&page->timeline, each.time_ns), &each);
  }
}

static void add_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  struct load *load = state;
  struct web_page *page = load->page;
  struct placer placer;
  placer_start(&placer, page, load->recording->scope, segment);
  if (load->chosen.survey != NULL) span_window_enter(&load->chosen, entry, segment);
  if (load->requests.survey != NULL) requests_add_segment(&load->requests, &placer, entry, segment);
  bool has_samples[EVENT_KIND_COUNT] = {false};
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    if (!is_wanted(load, &events[kind])) continue;
    has_samples[kind] = !event_is_level(kind);
    page->layers[kind].is_recorded |= segment_records(segment, &events[kind]);
    coverage_add(&load->coverages[kind], segment, &events[kind], load->recording->wanted);
    if (load->censuses[kind].until_ns == NULL) continue;
    levels_add_segment(&placer, &page->layers[kind], &load->censuses[kind], load->recording,
                       (size_t)(entry - load->recording->list.entries), segment);
  }
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (has_samples[sample.event]) add_sample(load, &placer, &sample);
  }
  if (page->layers[EVENT_TIME].is_recorded) add_timed_lengths(load, &placer, segment);
  placer_finish(&placer);
  segment_rewind(segment);
  if (load->info != NULL) info_add_segment(load->info, entry, segment);
  page_fit_if_large(page);
}

// The last state of a source that was switched off may be from before the range.
static void add_earlier_levels(struct load *load, struct layer *layer,
                               const struct census *census) {
  for (size_t i = 0; census->until_ns != NULL && i < load->recording->list.count; i++) {
    if (census->until_ns[i] == 0 || recording_wants_entry(load->recording, i)) continue;
    struct segment *segment = recording_peek(load->recording, i);
    if (segment == NULL) continue;
    struct placer placer;
    placer_start(&placer, load->page, load->recording->scope, segment);
    levels_add_segment(&placer, layer, census, load->recording, i, segment);
    placer_finish(&placer);
    segment_free(segment);
  }
}

static void note_line(void *page, struct text line) {
  page_add_note(((struct web_page *)page)->notes, line);
}

// The remarks of a report need only these parts of a profile.
static void finish_layer(struct load *load, struct layer *layer) {
  enum event_kind kind = kind_of(layer->query.event);
  struct web_page *page = load->page;
  add_earlier_levels(load, layer, &load->censuses[kind]);
  const struct profile remarks = {&layer->query, .coverage = load->coverages[kind],
                                  .chooses_threads = load->recording->scope->threads.count > 0,
                                  .census = load->censuses[kind]};
  if (layer->query.value_name == NULL && profile_is_skewed(&remarks)) {
    layer->query.value = layer->query.event->measure;
  }
  struct builder line = {0};
  for (int i = 0; i < STATE_REMARKS; i++) {
    line.size = 0;
    profile_remark_on_state(&remarks, i, &line);
    if (line.size > 0) page_add_note(page->notes, builder_text(&line));
  }
  if (remarks.coverage.off_ns >= NS_PER_SECOND && layer->is_recorded) {
    line.size = 0;
    builder_format(&line, "%s: not recorded for %s of the JVMs' time", layer->query.event->title,
                   human_duration(remarks.coverage.off_ns).text);
    page_add_note(page->notes, builder_text(&line));
  }
  free(line.bytes);
  free(load->censuses[kind].until_ns);
  if (load->query->cutoff_percent > 0 && layer->stacks.cell_count > 0) {
    fold_below(&layer->stacks, page->folded, layer->query.value, load->query->cutoff_percent);
  }
}

static void finish_spans(struct load *load) {
  if (load->requests.survey != NULL) requests_finish(&load->requests);
  if (load->chosen.survey == NULL) return;
  span_window_finish(&load->chosen);
  const struct profile remarks = {load->query, .survey = load->chosen.survey,
                                  .orphans = load->chosen.orphans};
  selection_tell(&remarks, note_line, load->page);
  span_survey_free(load->chosen.survey);
}

static enum status fill(struct load *load) {
  struct web_page *page = load->page;
  enum status status = prepare(load);
  if (status == STATUS_DONE) status = recording_visit(load->recording, add_segment, load);
  if (load->info != NULL) facts_take_info(page, info_finish(load->info));
  finish_spans(load);
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) finish_layer(load, &page->layers[kind]);
  timeline_finish(&page->timeline);
  overloads_tell_apart(&page->frames);
  bool has_levels = page->layers[EVENT_LIVE].is_recorded || page->layers[EVENT_NATIVE].is_recorded;
  if (status == STATUS_DONE && has_levels && page->has_time && !query_chooses_spans(load->query)) {
    status = facts_add_leaks(page, load->recording);
  }
  return status;
}

static const struct event *first_recorded(const struct web_page *page) {
  const struct event *found = NULL;
  for (const struct event *const *event = named_events; *event != NULL; event++) {
    if (!page->layers[kind_of(*event)].is_recorded || event_is_of_process(kind_of(*event)))
      continue;
    if (page->layers[kind_of(*event)].stacks.cell_count > 0) return *event;
    if (found == NULL) found = *event;
  }
  return found;
}

// Where the page lacks what was asked for, a report's way to load it says why, or what to take
// instead.
static bool settle_first_event(struct web_page *page, struct inquiry *inquiry) {
  struct query *query = &inquiry->query;
  const struct event *event = query->event != NULL ? query->event : first_recorded(page);
  bool lacks_spans = query_chooses_spans(query) && !page->layers[EVENT_SPAN].is_recorded;
  if (event == NULL || lacks_spans || !page->layers[kind_of(event)].is_recorded) {
    profile_choose_event(&inquiry->recording, query);
    const struct profile *profile = inquiry_load(inquiry, *query, NULL);
    if (profile == NULL) return false;
    event = profile->query->event;
    page->layers[kind_of(event)].is_recorded = true;
  }
  json_object_set_new(
      page->head, "first",
      json_pack("{ss ss}", "event", event->name, "level", level_names[query->level]));
  return true;
}

struct web_page *page_load(struct inquiry *inquiry, struct page_limits limits) {
  struct web_page *page =
      page_create(&inquiry->query, recording_range(&inquiry->recording), limits);
  page->has_time = !inquiry->query.is_of_file;
  json_t *path = json_from_text(text_of(inquiry->scope.path));
  json_object_set(page->head, "title", path);
  json_object_set_new(page->head, "source", path);
  json_object_set_new(page->head, "selectors",
                      facts_of_selectors(&inquiry->query, &inquiry->scope));
  struct load load = {page, &inquiry->recording, .query = &inquiry->query};
  if (fill(&load) == STATUS_DONE && settle_first_event(page, inquiry)) return page;
  page_free(page);
  return NULL;
}
