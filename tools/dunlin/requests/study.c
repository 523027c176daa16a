#include "tools/dunlin/requests/study.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/query/span_window.h"
#include "tools/dunlin/requests/clues.h"
#include "tools/dunlin/requests/summing.h"
#include "tools/dunlin/support/scale.h"

// A request that has samples, and has not been retired.
struct under_way {
  uint64_t id, end_ns;
  struct evidence evidence;
  struct members members;
};

// The slowest so far in one part of the range, the slowest first.
struct ranking {
  struct slow_request *items;
  size_t count, capacity;
};

struct load {
  struct request_study *study;
  struct span_survey *survey;
  size_t most_listed;  // of each part
  size_t parts;
  struct ranking *rankings;
  struct span_window window;
  struct clue_reader reader;
  struct summing summing;
  struct under_way *requests;
  size_t count, capacity;
  struct id_map places;
};

static const struct span_name *name_of(const struct load *load, const struct kept_span *span) {
  return &load->survey->names.items[span->name];
}

static struct ranking *ranking_of(const struct load *load, const struct kept_span *span) {
  struct range range = recording_range(load->window.recording);
  uint64_t since_ns = MIN(MAX(span->end_ns, range.from_ns), range.to_ns) - range.from_ns;
  uint64_t part = scale(load->parts, since_ns, range.to_ns - range.from_ns);
  return &load->rankings[MIN(part, load->parts - 1)];
}

static bool is_among_slowest(const struct load *load, const struct kept_span *span) {
  const struct ranking *ranking = ranking_of(load, span);
  if (ranking->count < load->most_listed) return true;
  return load->most_listed > 0 &&
         span->duration_ns > ranking->items[load->most_listed - 1].span.duration_ns;
}

// An implied threshold must not shorten the list, as it would for a name with few requests.
static bool is_listed_anyway(const struct load *load, const struct kept_span *span) {
  const struct span_names *names = &load->survey->names;
  bool has_enough = name_of(load, span)->threshold.kept >= load->most_listed * load->parts &&
                    names->scope->threads.count == 0;
  return names->query->spans.is_threshold_implied && !has_enough && is_among_slowest(load, span);
}

// The chain starts with the request.
static bool is_of_interest(const struct load *load, struct span_chain chain) {
  const struct kept_span *span = chain.spans[0];
  if (!name_of(load, span)->is_chosen || !span->thread.is_in_scope) return false;
  return (span_survey_chooses(load->survey, span) || is_listed_anyway(load, span)) &&
         span_overlaps(span, load->window.recording->wanted) &&
         span_window_finds_tags(&load->window, chain);
}

static struct under_way *find_under_way(struct load *load, const struct kept_span *span) {
  uint32_t place = id_map_get(&load->places, span->id);
  if (place == 0) {
    place = (uint32_t)++load->count;
    load->requests = reserve(load->requests, &load->capacity, place, sizeof *load->requests);
    load->requests[place - 1] = (struct under_way){.id = span->id};
    map_put(&load->places, span->id, place);
  }
  load->requests[place - 1].end_ns = span->end_ns;
  return &load->requests[place - 1];
}

// Lets go of the requests that have been retired, or of all.
static void forget(struct load *load, bool all) {
  size_t count = 0;
  id_map_release(&load->places);
  for (size_t i = 0; i < load->count; i++) {
    struct under_way request = load->requests[i];
    if (all || request.end_ns < load->window.retired_until_ns) {
      free(request.evidence.clues);
      free(request.members.ids);
      continue;
    }
    load->requests[count++] = request;
    map_put(&load->places, request.id, (uint32_t)count);
  }
  load->count = count;
}

static void release_request(struct slow_request *request) {
  kept_span_release(&request->span);
  free(request->split.causes);
  free(request->members.ids);
}

static struct kept_span copy_with_tags(struct span_chain chain) {
  struct kept_span tagged = *chain.spans[0];
  tagged.labels = json_object();
  for (size_t i = 0; i < chain.count; i++) {
    if (tagged.trace == NULL) tagged.trace = chain.spans[i]->trace;
    if (chain.spans[i]->labels != NULL)
      json_object_update_missing(tagged.labels, chain.spans[i]->labels);
  }
  struct kept_span copy = kept_span_copy(&tagged);
  json_decref(tagged.labels);
  return copy;
}

static void list(struct ranking *ranking, size_t most, struct slow_request request) {
  if (ranking->count == most) release_request(&ranking->items[--ranking->count]);
  ranking->items = reserve(ranking->items, &ranking->capacity, ranking->count + 1, sizeof request);
  size_t place = ranking->count++;
  for (; place > 0 && ranking->items[place - 1].span.duration_ns < request.span.duration_ns;
       place--) {
    ranking->items[place] = ranking->items[place - 1];
  }
  ranking->items[place] = request;
}

static void join_rankings(struct load *load) {
  struct ranking all = {0};
  for (struct ranking *part = load->rankings; part < load->rankings + load->parts; part++) {
    for (size_t i = 0; i < part->count; i++) list(&all, SIZE_MAX, part->items[i]);
    free(part->items);
  }
  free(load->rankings);
  load->study->slowest = all.items;
  load->study->slowest_count = all.count;
}

static void retire(void *state, const struct kept_span *span) {
  static const struct evidence none;
  struct load *load = state;
  struct span_chain chain = span_window_chain(&load->window, span->id);
  if (!is_of_interest(load, chain)) return;
  uint32_t place = id_map_get(&load->places, span->id);
  const struct evidence *evidence = place != 0 ? &load->requests[place - 1].evidence : &none;
  struct slow_request request = {
      .span = *span,
      .run_id = load->reader.run_id,
      .name = name_of(load, span)->symbol,
      .parent_name = chain.count > 1 ? name_of(load, chain.spans[1])->symbol : 0,
      .samples = evidence->samples,
      .split = split_request(evidence, span->duration_ns, span->paused_ns),
  };
  if (span_survey_chooses(load->survey, span)) {
    summing_add(&load->summing, &request, name_of(load, span)->threshold.ns);
  }
  if (is_among_slowest(load, span)) {
    request.span = copy_with_tags(chain);
    if (place != 0) {
      request.members = load->requests[place - 1].members;
      load->requests[place - 1].members = (struct members){0};
    }
    list(ranking_of(load, span), load->most_listed, request);
  } else {
    free(request.split.causes);
  }
}

static void add_member(struct members *members, uint64_t id) {
  if (members->count > 0 && members->ids[members->count - 1] == id) return;
  members->ids = reserve(members->ids, &members->capacity, members->count + 1, sizeof id);
  members->ids[members->count++] = id;
}

// A sample counts for each span around it.
static void add_sample(struct load *load, const struct sample *sample) {
  struct span_chain chain = span_window_chain(&load->window, sample->span);
  for (; chain.count > 0; chain.spans++, chain.count--) {
    const struct kept_span *span = chain.spans[0];
    if (!is_of_interest(load, chain)) continue;
    struct under_way *request = find_under_way(load, span);
    add_member(&request->members, sample->span);
    if (!sample_is_clue(sample)) continue;
    clue_reader_add(&load->reader, sample, span, name_of(load, span)->symbol, &request->evidence);
  }
}

static void add_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  struct load *load = state;
  span_window_enter(&load->window, entry, segment);
  forget(load, segment->identity.run_id != load->reader.run_id);
  clue_reader_enter(&load->reader, segment);
  load->study->has_wall |= segment_records(segment, &events[EVENT_WALL]);
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (sample.span != 0) add_sample(load, &sample);
  }
}

// A request that reaches out of the range is split whole.
static bool *choose_entries(const struct recording *recording, struct range reach) {
  bool *needed = allocate(recording->list.count, sizeof *needed);
  for (size_t i = 0; i < recording->list.count; i++) {
    const struct segment_identity *identity = &recording->list.entries[i].identity;
    needed[i] = identity->start_ns < reach.to_ns && identity->end_ns >= reach.from_ns;
  }
  return needed;
}

enum status request_study_load(struct request_study *study, struct profile *profile,
                               struct recording *recording, size_t most_listed) {
  return request_study_spread(study, profile->survey, recording, 1, most_listed);
}

enum status request_study_spread(struct request_study *study, struct span_survey *survey,
                                 struct recording *recording, size_t parts, size_t most_listed) {
  *study =
      (struct request_study){.spots = spots_create(survey->names.query, survey->names.symbols)};
  struct load load = {study,
                      survey,
                      most_listed,
                      parts,
                      allocate(parts, sizeof(struct ranking)),
                      .window = {survey, recording, retire, .state = &load},
                      .reader = {.spots = &study->spots},
                      .summing = summing_create(study),
                      .places = map_create()};
  bool *needed = choose_entries(recording, survey->reach);
  enum status status = recording_visit_some(recording, needed, add_segment, &load);
  span_window_finish(&load.window);
  join_rankings(&load);
  summing_finish(&load.summing);
  forget(&load, true);
  clue_reader_release(&load.reader);
  free(load.requests);
  free(needed);
  return status;
}

void request_study_release(struct request_study *study) {
  for (size_t i = 0; i < study->slowest_count; i++) release_request(&study->slowest[i]);
  for (size_t i = 0; i < study->name_count; i++) free(study->names[i].causes);
  free(study->slowest);
  free(study->names);
  spots_release(&study->spots);
}
