#include "tools/dunlin/page/requests.h"

#include <stdlib.h>

#include "lockfree/log_buckets.h"
#include "tools/dunlin/views/spans.h"

enum { PARTS_OF_RANGE = 32, SLOWEST_OF_A_PART = 10, MOST_SLOW_NAMES = 200, MOST_CAUSES = 20 };

struct membership {
  uint32_t request;  // its place among the slowest
  uint32_t next;     // for the same span, or 0
};

// A run's id is random, so its spans' keys are far from those of any other.
static uint64_t key_of(uint64_t run_id, uint64_t span) {
  return run_id + span;
}

static void add_membership(struct requests *requests, uint64_t key, uint32_t request) {
  uint32_t first = id_map_get(&requests->first_memberships, key);
  if (first != 0 && requests->memberships[first].request == request) return;
  uint32_t id = (uint32_t)++requests->membership_count;
  requests->memberships = reserve(requests->memberships, &requests->membership_capacity, id + 1,
                                  sizeof *requests->memberships);
  requests->memberships[id] = (struct membership){request, first};
  map_put(&requests->first_memberships, key, id);
}

static json_t *with_few_causes(json_t *described) {
  json_t *causes = json_object_get(described, "causes");
  while (json_array_size(causes) > MOST_CAUSES)
    json_array_remove(causes, json_array_size(causes) - 1);
  return described;
}

static void take_study(struct requests *requests, const struct request_study *study) {
  json_t *slow = json_array(), *slowest = json_array();
  for (size_t i = 0; i < study->name_count && i < MOST_SLOW_NAMES; i++) {
    json_array_append_new(slow, with_few_causes(slow_name_json(study, &study->names[i])));
  }
  for (uint32_t i = 0; i < study->slowest_count; i++) {
    const struct slow_request *request = &study->slowest[i];
    json_array_append_new(slowest, with_few_causes(slow_request_json(study, request)));
    for (size_t each = 0; each < request->members.count; each++) {
      add_membership(requests, key_of(request->run_id, request->members.ids[each]), i);
    }
  }
  json_object_set_new(requests->page->head, "requests",
                      json_pack("{so so}", "slow", slow, "slowest", slowest));
}

void lengths_add(struct sheet *lengths, uint32_t name, uint32_t bucket,
                 const struct histogram *histogram) {
  uint32_t node = sheet_child(lengths, TREE_ROOT, name);
  for (size_t i = 0; i < histogram->bucket_count; i++) {
    const struct bucket_count *bin = &histogram->buckets[i];
    sheet_add(lengths, (struct cell_key){node, bin->bucket, bucket}, &bin->count);
  }
}

static void add_counts(struct web_page *page, uint32_t name, uint32_t thread,
                       const struct sample *sample) {
  struct sheet *sheet = &page->layers[EVENT_SPAN].stacks;
  uint32_t bucket = timeline_bucket(&page->timeline, sample->time_ns);
  sheet_add(sheet, (struct cell_key){sheet_child(sheet, TREE_ROOT, name), thread, bucket},
            sample->values);
  timeline_add_sample(&page->timeline, bucket, sample);
}

static void add_lengths(struct web_page *page, uint32_t name, const struct histogram *histogram) {
  lengths_add(&page->layers[EVENT_SPAN].lengths, name,
              timeline_bucket(&page->timeline, histogram->time_ns), histogram);
  timeline_add_requests(&page->timeline, histogram);
}

// Histograms have no traces or labels, so for those only the kept spans count.
static void add_tagged(void *state, const struct kept_span *span) {
  struct requests *requests = state;
  struct web_page *page = requests->page;
  if (span->is_open || !recording_wants_time(requests->recording, span->end_ns)) return;
  if (!span->thread.is_in_scope || !span_survey_chooses(requests->survey, span)) return;
  if (!span_window_finds_tags(&requests->tagged, span_window_chain(&requests->tagged, span->id)))
    return;
  uint32_t name = requests->survey->names.items[span->name].symbol;
  uint32_t thread = threads_find(&page->threads, page->frames.items[span->thread.symbol].name,
                                 builder_text(&requests->jvm));
  add_counts(page, name, thread,
             &(struct sample){span->end_ns, .event = EVENT_SPAN, .values = {1, span->duration_ns}});
  struct bucket_count bin = {log_bucket_of(span->duration_ns), 1};
  add_lengths(page, name, &(struct histogram){span->end_ns, .buckets = &bin, .bucket_count = 1});
}

enum status requests_start(struct requests *requests, struct web_page *page,
                           struct recording *recording) {
  *requests = (struct requests){page, recording, page->layers[EVENT_SPAN].query,
                                .first_memberships = map_create()};
  requests->query.wants_latency = true;
  span_selectors_imply_threshold(&requests->query.spans);
  requests->survey = span_survey_take(recording, &requests->query, &page->frames);
  if (selects_by_tags(&requests->query.spans)) {
    requests->tagged =
        (struct span_window){requests->survey, recording, add_tagged, .state = requests};
  }
  struct request_study study;
  enum status status =
      request_study_spread(&study, requests->survey, recording, PARTS_OF_RANGE, SLOWEST_OF_A_PART);
  take_study(requests, &study);
  request_study_release(&study);
  return status;
}

// The symbol of a span's name, or 0 if the query passes it over.
static uint32_t chosen_name(const struct requests *requests, struct span_namer *namer,
                            uint32_t frame, uint32_t thread, uint64_t time_ns) {
  if (!recording_wants_time(requests->recording, time_ns)) return 0;
  if (!span_namer_thread(namer, thread).is_in_scope) return 0;
  uint32_t id = span_namer_name(namer, frame);
  return namer->names->items[id].is_chosen ? namer->names->items[id].symbol : 0;
}

void requests_add_segment(struct requests *requests, struct placer *placer,
                          const struct segment_entry *entry, struct segment *segment) {
  if (requests->tagged.survey != NULL) {
    span_window_enter(&requests->tagged, entry, segment);
    requests->jvm.size = 0;
    builder_add(&requests->jvm, builder_text(&placer->jvm));
    return;
  }
  struct span_namer namer = span_namer_create(&requests->survey->names, segment);
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (sample.event != EVENT_SPAN) continue;
    uint32_t name = chosen_name(requests, &namer, segment->contexts[sample.context].frame,
                                sample.thread, sample.time_ns);
    if (name != 0) add_counts(requests->page, name, placer_thread(placer, sample.thread), &sample);
  }
  for (struct histogram each; segment_next_histogram(segment, &each);) {
    if (each.event != EVENT_SPAN) continue;
    uint32_t name = chosen_name(requests, &namer, each.frame, each.thread, each.time_ns);
    if (name != 0) add_lengths(requests->page, name, &each);
  }
  span_namer_release(&namer);
  segment_rewind(segment);
}

void requests_add_sample(const struct requests *requests, struct placer *placer,
                         const struct sample *sample) {
  struct layer *layer = &requests->page->layers[sample->event];
  uint64_t key = key_of(placer->segment->identity.run_id, sample->span);
  for (uint32_t id = id_map_get(&requests->first_memberships, key); id != 0;
       id = requests->memberships[id].next) {
    uint32_t node = placer_node(placer, layer, true, sample);
    sheet_add(&layer->of_requests, (struct cell_key){node, requests->memberships[id].request, 0},
              sample->values);
  }
}

void requests_finish(struct requests *requests) {
  if (requests->tagged.survey != NULL) span_window_finish(&requests->tagged);
  span_survey_free(requests->survey);
  free(requests->jvm.bytes);
  free(requests->memberships);
  id_map_release(&requests->first_memberships);
}
