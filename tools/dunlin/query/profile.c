#include "tools/dunlin/query/profile.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/options/table.h"
#include "tools/dunlin/query/merge.h"
#include "tools/dunlin/query/overloads.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/selection.h"

// The stacks are reduced and let go once they have this many nodes.
enum { MOST_NODES_HELD = 1 << 18 };

struct load {
  struct profile *profile;
  const struct recording *recording;
  reducer *reduce;
  struct tree stacks;
  struct cohorts cohorts;
  struct span_window requests;  // in use if it has a survey
  bool reads_range;             // and not only the segments with the state
};

void profile_choose_event(const struct recording *recording, struct query *query) {
  // Pauses and stalls are in every recording, so they say nothing of what the user wants.
  for (const struct event *const *event = named_events; *event != NULL && query->event == NULL;
       event++) {
    bool will_do =
        query_chooses_spans(query) ? (*event)->has_spans : !event_is_of_process(kind_of(*event));
    if (will_do && recording_has_event(recording, *event)) query->event = *event;
  }
  if (query->event == NULL) query->event = &events[EVENT_CPU];
}

// One JVM makes a new run each time that recording starts.
static void note_process(struct profile *profile, const struct segment *segment) {
  struct builder key = {0};
  builder_format(&key, "%s %s %s", run_property(segment, "pid").bytes,
                 run_property(segment, "host").bytes, run_property(segment, "service").bytes);
  json_object_set_new(profile->processes, builder_text(&key).bytes,
                      json_pack("[oo]", json_from_text(run_property(segment, "service")),
                                json_from_count(run_number(segment, "pid"))));
  free(key.bytes);
}

static void note_facts(struct load *load, const struct segment *segment, struct range range) {
  struct profile *profile = load->profile;
  const struct event *event = profile->query->event;
  struct builder name = {0};
  if (profile->query->is_of_file) {
    builder_add(&name, run_property(segment, "service"));
  } else {
    run_add_name(&name, segment);
  }
  json_object_set_new(profile->runs, run_id(segment).text, json_from_text(builder_text(&name)));
  free(name.bytes);
  note_process(profile, segment);

  struct text engine = run_property(segment, "cpu.engine");
  if (engine.size > 0) json_object_set_new(profile->engines, engine.bytes, json_true());
  profile->has_losses |= run_has_losses(segment);
  profile->has_timed_calls |= segment->totals[EVENT_TIME].records > 0;
  if (profile->note.size == 0) {
    builder_add(&profile->note, run_property(segment, event->note_property));
  }
  if (query_is_about_time(profile->query)) {
    timing_add_segment(&profile->timing, segment, range);
  }

  if (event == &events[EVENT_LOCK] && segment_records(segment, event)) {
    profile->lock_threshold_ns = MAX(profile->lock_threshold_ns, lock_threshold_of(segment, range));
  }

  profile->is_recorded |= segment_records(segment, event);
  coverage_add(&profile->coverage, segment, event, range);
}

static void finish_stacks(struct profile *profile, struct tree *stacks) {
  tree_add_up(stacks);
  if (query_is_exact_time(profile->query)) {
    timing_add_stacks(&profile->timing, stacks, &profile->symbols);
  }
}

static void reduce_stacks(struct load *load) {
  struct tree *result = &load->profile->tree;
  uint32_t frames = load->profile->query->frames;
  finish_stacks(load->profile, &load->stacks);
  tree_reduce(&load->stacks, load->reduce, frames, result);
  cohorts_count_generations(&load->cohorts, &load->stacks, load->reduce, frames, result);
  tree_clear(&load->stacks);
}

static void reduce_if_large(struct load *load) {
  bool is_large = load->stacks.count > MOST_NODES_HELD || load->cohorts.count > MOST_NODES_HELD;
  if (load->reduce != NULL && is_large) reduce_stacks(load);
}

static struct merge_target target_of(struct load *load) {
  struct profile *profile = load->profile;
  return (struct merge_target){&profile->symbols,
                               load->reduce != NULL ? &load->stacks : &profile->tree,
                               profile->query->wants_latency ? &profile->latencies : NULL,
                               profile->query->event == &events[EVENT_LIVE] ? &load->cohorts : NULL,
                               load->requests.survey != NULL ? &load->requests : NULL,
                               profile->query->wants_variances ? &profile->variances : NULL};
}

static void add_snapshot(struct load *load, const struct snapshot *snapshot, uint64_t until_ns) {
  load->cohorts.base += UINT64_C(1) << 32;
  merge_snapshot(snapshot, until_ns - 1, load->recording, load->profile->query, target_of(load));
  reduce_if_large(load);
}

static void add_minute(void *load, const struct snapshot *snapshot) {
  add_snapshot(load, snapshot, snapshot->until_ns);
}

static void add_last_state(void *state, const struct snapshot *snapshot) {
  struct load *load = state;
  if (!load->reads_range) {
    uint64_t until_ns = MIN(snapshot->until_ns, snapshot->segment->identity.end_ns);
    note_facts(load, snapshot->segment, (struct range){until_ns - 1, until_ns});
  }
  add_snapshot(load, snapshot, load->profile->census.moment_ns);
}

static void add_tagged_span(void *state, const struct kept_span *span) {
  struct load *load = state;
  if (span->is_open || !recording_wants_time(load->recording, span->end_ns)) return;
  if (span_survey_chooses(load->profile->survey, span) &&
      span_window_finds_tags(&load->requests, span_window_chain(&load->requests, span->id))) {
    span_rows_add_span(&load->profile->spans, span);
  }
}

// Histograms have no traces or labels, so for those the span event is made of the kept spans.
static void prepare_spans(struct load *load) {
  struct profile *profile = load->profile;
  const struct query *query = profile->query;
  bool is_span = query->event == &events[EVENT_SPAN];
  if (!is_span && !query_chooses_spans(query)) return;
  profile->survey = span_survey_take(load->recording, query, &profile->symbols);
  if (is_span) profile->spans = span_rows_create(&profile->survey->names);
  if (is_span && !selects_by_tags(&query->spans)) return;
  load->requests = (struct span_window){profile->survey, load->recording,
                                        is_span ? add_tagged_span : NULL, .state = load};
}

static void finish_spans(struct load *load) {
  struct profile *profile = load->profile;
  if (load->requests.survey != NULL) span_window_finish(&load->requests);
  profile->orphans = load->requests.orphans;
  if (profile->query->event != &events[EVENT_SPAN]) return;
  span_rows_finish(&profile->spans, target_of(load).stacks);
  profile->is_recorded |= profile->survey->is_recorded;
}

static void add_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  struct load *load = state;
  struct profile *profile = load->profile;
  const struct query *query = profile->query;
  struct range wanted = load->recording->wanted;
  note_facts(load, segment, wanted);
  bool is_gc = query->event == &events[EVENT_GC];
  if (is_gc) pause_summary_add(&profile->pauses, &profile->latencies, segment, load->recording);
  exactness_add(&profile->exactness, segment, is_gc ? &events[EVENT_ALLOC] : query->event,
                load->recording->scope, wanted);
  if (load->requests.survey != NULL) span_window_enter(&load->requests, entry, segment);
  if (query->event == &events[EVENT_STALL] ||
      (query->event == &events[EVENT_SPAN] && query->wants_latency)) {
    stalls_add_segment(&profile->stalls, segment, load->recording,
                       (struct groups){&profile->symbols, .grouping = query->grouping});
  }
  if (query->event == &events[EVENT_SPAN]) {
    span_rows_add_segment(&profile->spans, segment, load->recording);
  } else if (!event_is_level(kind_of(query->event))) {
    profile->is_recorded |= merge_segment(segment, load->recording, query, target_of(load)) > 0;
    reduce_if_large(load);
  }
  if (query->grouping == BY_MINUTE && profile->census.was_ever_on) {
    wanted.to_ns = profile->census.moment_ns;
    snapshots_at_steps(segment, wanted, NS_PER_MINUTE, add_minute, load);
  }
}

// A state needs only one segment of each run.
static enum status read_segments(struct load *load, struct recording *recording) {
  struct profile *profile = load->profile;
  const struct query *query = profile->query;
  if (query_levels(query) != NULL) {
    profile->census = census_take(recording, query_levels(query),
                                  query->grouping == BY_JVM      ? CENSUS_ALL
                                  : query->grouping == BY_MINUTE ? CENSUS_RECORDING
                                                                 : CENSUS_RUNNING);
    profile->is_recorded = profile->census.was_ever_on;
  }
  load->reads_range = !event_is_level(kind_of(query->event)) || query->grouping == BY_MINUTE ||
                      profile->census.runs == 0;
  enum status status = STATUS_DONE;
  if (load->reads_range) {
    status = recording_visit(recording, add_segment, load);
    profile->damage_count = json_array_size(recording->damage);
    profile->gaps_ns = recording_gaps_ns(recording);
    profile->exactness.has_losses |= recording_has_lost_data(recording);
  }
  if (status == STATUS_DONE && profile->census.runs > 0) {
    status = census_visit(&profile->census, recording, add_last_state, load);
    profile->damage_count = MAX(profile->damage_count, json_array_size(recording->damage));
  }
  return status;
}

static void set_totals(struct profile *profile) {
  const struct query *query = profile->query;
  const struct node *nodes = profile->tree.nodes;
  memcpy(profile->totals, nodes[TREE_ROOT].total, sizeof profile->totals);
  if (query->grouping != BY_MINUTE || query_levels(query) == NULL) return;
  uint64_t minute = (profile->census.moment_ns - 1) / NS_PER_MINUTE;
  uint32_t last = NO_NODE;
  for (uint32_t id = TREE_ROOT + 1; id < profile->tree.count; id++) {
    if (nodes[id].parent == TREE_ROOT && profile_symbol(profile, id)->rank == minute) last = id;
  }
  for (int i = first_level_value(query->event); i < ROW_VALUES; i++) {
    profile->totals[i] = last != NO_NODE ? nodes[last].total[i] : 0;
  }
}

enum status profile_refuse(const struct profile *profile, const struct event *event,
                           const char *path) {
  if (profile->note.size > 0 && event == profile->query->event) {
    return FAIL("%s has no %s: %.*s", path, event->missing, (int)profile->note.size,
                profile->note.bytes);
  }
  if (profile->damage_count > 0)
    return FAIL("what is intact of %s has no %s", path, event->missing);
  const struct option_row *option = option_find(text_of(event->name));
  if (option == NULL)
    return FAIL("%s has no %s: an earlier version of Dunlin recorded it", path, event->missing);
  if (event->levels != NULL || event == &events[EVENT_COUNTER]) {
    return FAIL("%s has no %s; record them with the agent option %s, or 'dunlin run --%s'", path,
                event->missing, event->name, event->name);
  }
  if (event == &events[EVENT_SPAN]) {
    return FAIL(
        "%s has no spans; record them with the agent option span=PATTERN, 'dunlin run --span "
        "PATTERN', or the Java API",
        path);
  }
  bool is_time = event == &events[EVENT_TIME];
  const char *value = is_time                                                   ? "PATTERN"
                      : option->when_on != NULL && kind_of(event) >= EVENT_WALL ? option->when_on
                                                                                : option->initial;
  return FAIL("%s has no %s; record them with the agent option %s=%s, or 'dunlin run --%s %s'%s",
              path, event->missing, event->name, value, event->name, value,
              is_time && profile->query->value == TIME_CPU_NS ? ", and clock=both" : "");
}

static void finish_timing(struct profile *profile) {
  timing_add_pauses_to_totals(&profile->tree);
  if (profile->tree.nodes[TREE_ROOT].total[TIME_CPU_NS] > 0) profile->timing.clocks |= CLOCKS_BOTH;
}

struct profile profile_create(const struct query *query) {
  return (struct profile){
      .query = query,
      .symbols = symbols_create(),
      .tree = tree_create(),
      .runs = json_object(),
      .engines = json_object(),
      .processes = json_object(),
      .timing = {.patterns = json_object()},
      .latencies = latencies_create(),
  };
}

static enum status read_profile(struct profile *profile, struct recording *recording,
                                const struct query *query, reducer *reduce) {
  *profile = profile_create(query);
  profile->range = recording_range(recording);
  profile->chooses_threads = recording->scope->threads.count > 0;
  struct load load = {
      .profile = profile,
      .recording = recording,
      .reduce = reduce == NULL && query->frames != 0 ? tree_trim : reduce,
      .stacks = tree_create(),
  };
  if (load.reduce == tree_trim) profile->shape = SHAPE_TRIMMED;
  load.stacks.symbols = &profile->symbols;
  prepare_spans(&load);
  enum status status = read_segments(&load, recording);
  finish_spans(&load);
  if (load.reduce != NULL) {
    reduce_stacks(&load);
  } else {
    finish_stacks(profile, &profile->tree);
    cohorts_count_generations(&load.cohorts, &profile->tree, NULL, 0, &profile->tree);
  }
  free(load.cohorts.items);
  tree_release(&load.stacks);
  latencies_finish(&profile->latencies);
  if (query_is_exact_time(query)) finish_timing(profile);
  if (!query->event->has_interval || query->is_of_file) {
    profile->coverage.shortest_interval = profile->coverage.longest_interval = 0;
  }
  set_totals(profile);
  if (query->splits_overloads) overloads_tell_apart(&profile->symbols);
  return status;
}

// Samples can tell times, but no counts, pauses or probes.
static bool can_be_estimated(const struct query *query) {
  return query_is_exact_time(query) && !query->may_be_absent &&
         (query->value == TIME_NS || query->value == TIME_CPU_NS);
}

// Replaces an empty profile of timed calls with the CPU samples, if there are any.
static void try_estimate(struct profile *profile, struct recording *recording, struct query *query,
                         reducer *reduce) {
  struct query sampled = *query;
  sampled.event = &events[EVENT_CPU];
  sampled.value = sampled.event->measure;
  sampled.is_estimate = true;
  struct profile other;
  if (read_profile(&other, recording, &sampled, reduce) == STATUS_DONE &&
      !profile_is_empty(&other)) {
    struct profile empty = *profile;
    *profile = other;
    other = empty;
    *query = sampled;
    profile->query = query;
  }
  profile_release(&other);
}

enum status profile_load(struct profile *profile, struct recording *recording, struct query *query,
                         reducer *reduce) {
  const char *path = recording->scope->path;
  enum status status = read_profile(profile, recording, query, reduce);
  if (status != STATUS_DONE || json_object_size(profile->runs) == 0) return status;
  if (profile_is_empty(profile) && can_be_estimated(query)) {
    try_estimate(profile, recording, query, reduce);
  }
  if (!profile->is_recorded && !query->may_be_absent)
    return profile_refuse(profile, query->event, path);
  if (query_chooses_spans(query) && !profile->survey->is_recorded) {
    return profile_refuse(profile, &events[EVENT_SPAN], path);
  }
  if (query_chooses_spans(query) && !query->may_be_absent && profile->exactness.was_counting &&
      !profile->exactness.was_sampling) {
    return FAIL(
        "%s has exact counts, which are in no span; samples are, with the agent option %s=%s", path,
        query->event->name, option_find(text_of(query->event->name))->when_on);
  }
  if (query_is_exact_time(query) && query->value == TIME_CPU_NS &&
      !(profile->timing.clocks & CLOCKS_BOTH)) {
    return FAIL("the calls in %s have wall time only; the agent option clock=both adds CPU time",
                path);
  }
  if (query->value_name == NULL && profile_is_skewed(profile)) query->value = query->event->measure;
  return STATUS_DONE;
}

static bool has_uneven_counts(const struct profile *profile) {
  enum event_kind kind = kind_of(profile->query->event);
  return (kind == EVENT_CPU || kind == EVENT_WALL) && coverage_is_uneven(&profile->coverage);
}

bool profile_is_skewed(const struct profile *profile) {
  return has_uneven_counts(profile) && profile->query->value < profile->query->event->measure;
}

bool profile_was_weighed(const struct profile *profile) {
  return has_uneven_counts(profile) && profile->query->value_name == NULL &&
         !profile->query->is_estimate;
}

void profile_describe_exactness(const struct profile *profile, struct builder *line) {
  json_t *facts = json_object();
  exactness_add_to_json(&profile->exactness, facts);
  exactness_describe(line, facts);
  json_decref(facts);
}

void profile_remark_on_state(const struct profile *profile, int remark, struct builder *line) {
  const struct census *census = &profile->census;
  if (!census->was_ever_on || profile->query->is_of_file) return;
  const char *name = profile->query->adds_live ? "live" : profile->query->event->name;
  if (remark == 0 && census->runs == 0) {
    builder_format(line, "%s was not on at %s, so nothing is known to be live then", name,
                   human_instant(census->moment_ns).text);
  } else if (remark == 0 && census->switched_off == census->runs) {
    builder_format(line, "%s was switched off at %s, so this is its last state", name,
                   human_instant(census->moment_ns).text);
  } else if (remark == 0 && census->switched_off > 0) {
    builder_format(line, "%s was switched off in %s, whose last state is used", name,
                   human_counted(census->switched_off, "JVM").text);
  } else if (remark == 1 && census->left_out > 0) {
    builder_format(line, "what was live in %s that had ended is left out; --jvm chooses one",
                   human_counted(census->left_out, "run").text);
  } else if (remark == 2 && census->earlier > 0) {
    builder_format(line, "the total includes the last state of %s that had ended",
                   human_counted(census->earlier, "run").text);
  } else if (remark == 3 && profile->chooses_threads &&
             profile->query->event == &events[EVENT_NATIVE]) {
    builder_add_string(line, "live native memory belongs to no thread, so --thread leaves it out");
  }
}

void profile_explain_if_empty(const struct profile *profile, const struct scope *scope) {
  const struct query *query = profile->query;
  if (!profile_is_empty(profile) || query->event == &events[EVENT_STALL]) return;
  if (selection_explain_emptiness(profile)) return;
  if (query->event == &events[EVENT_GC]) {
    say("there are no GC pauses in this part of the recording");
  } else if (query->includes.count > 0) {
    say("no samples match; --include is held against whole names, as in 'com.shop.*' or '*Cart*'");
  } else if (scope->threads.count > 0) {
    say("no samples match; 'dunlin report --by thread' shows the threads' names");
  } else if (query->is_of_file) {
    say("there are no stacks with a count above 0%s",
        query->excludes.count > 0 ? " that pass --exclude" : "");
  } else if (query_is_exact_time(query)) {
    say("no timed method ran in this part of the recording; 'dunlin info' says what was timed");
  } else {
    say("there are no %s in this part of the recording", query->event->missing);
  }
}

void profile_release(struct profile *profile) {
  span_rows_release(&profile->spans);
  span_survey_free(profile->survey);
  stalls_release(&profile->stalls);
  symbols_release(&profile->symbols);
  tree_release(&profile->tree);
  json_decref(profile->runs);
  json_decref(profile->engines);
  json_decref(profile->processes);
  timing_release(&profile->timing);
  latencies_release(&profile->latencies);
  free(profile->variances.items);
  free(profile->note.bytes);
  free(profile->census.until_ns);
}
