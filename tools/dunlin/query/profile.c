#include "tools/dunlin/query/profile.h"

#include <stdlib.h>

#include "agent/options/table.h"
#include "tools/dunlin/query/merge.h"
#include "tools/dunlin/query/overloads.h"
#include "tools/dunlin/query/runs.h"

// The stacks are reduced and let go once they have this many nodes.
enum { MOST_NODES_HELD = 1 << 18 };

struct load {
  struct profile *profile;
  const struct recording *recording;
  reducer *reduce;
  struct tree stacks;
};

void profile_choose_event(const struct recording *recording, struct query *query) {
  for (int kind = 0; kind < REPORTED_EVENTS && query->event == NULL; kind++) {
    if (recording_has_event(recording, &events[kind])) query->event = &events[kind];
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

static void note_facts(struct load *load, const struct segment *segment) {
  struct profile *profile = load->profile;
  const struct event *event = profile->query->event;
  struct builder name = {0};
  run_add_name(&name, segment);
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
    timing_add_segment(&profile->timing, segment, load->recording->wanted);
  }

  profile->is_recorded |= segment_records(segment, event);
  coverage_add(&profile->coverage, segment, event, load->recording->wanted);
}

static void finish_stacks(struct profile *profile, struct tree *stacks) {
  tree_add_up(stacks);
  if (query_is_exact_time(profile->query)) {
    timing_add_stacks(&profile->timing, stacks, &profile->symbols);
  }
}

static void reduce_stacks(struct load *load) {
  struct tree *stacks = &load->stacks;
  struct tree *result = &load->profile->tree;
  finish_stacks(load->profile, stacks);
  tree_link(stacks);
  for (uint32_t group = stacks->nodes[TREE_ROOT].first_child; group != NO_NODE;
       group = stacks->nodes[group].next_sibling) {
    uint32_t into = tree_child(result, TREE_ROOT, stacks->nodes[group].symbol);
    values_add(result->nodes[into].total, stacks->nodes[group].total);
    load->reduce(stacks, group, load->profile->query->frames, result, into);
  }
  values_add(result->nodes[TREE_ROOT].total, stacks->nodes[TREE_ROOT].total);
  tree_clear(stacks);
}

static void add_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  (void)entry;
  struct load *load = state;
  struct profile *profile = load->profile;
  struct tree *stacks = load->reduce != NULL ? &load->stacks : &profile->tree;
  note_facts(load, segment);
  struct latencies *latencies = profile->query->wants_latency ? &profile->latencies : NULL;
  profile->is_recorded |= merge_segment(segment, load->recording, profile->query, &profile->symbols,
                                        stacks, latencies) > 0;
  if (load->stacks.count > MOST_NODES_HELD) reduce_stacks(load);
}

static enum status refuse_unrecorded(struct profile *profile, const char *path) {
  const struct event *event = profile->query->event;
  bool is_time = query_is_exact_time(profile->query);
  struct phrase missing = {"timed calls"};
  if (!is_time) snprintf(missing.text, sizeof missing.text, "%s samples", event->name);
  if (profile->note.size > 0) {
    return FAIL("%s has no %s: %s", path, missing.text, builder_text(&profile->note).bytes);
  }
  if (profile->damage_count > 0) return FAIL("what is intact of %s has no %s", path, missing.text);
  const char *value = is_time ? "PATTERN" : option_find(text_of(event->name))->initial;
  return FAIL("%s has no %s; record them with the agent option %s=%s, or 'dunlin run --%s %s'%s",
              path, missing.text, event->name, value, event->name, value,
              profile->query->value == TIME_CPU_NS ? ", and clock=both" : "");
}

static void finish_timing(struct profile *profile) {
  timing_add_pauses_to_totals(&profile->tree);
  latencies_finish(&profile->latencies);
  // Every call is counted, and `time.enabled` is no interval.
  profile->coverage.shortest_interval = profile->coverage.longest_interval = 0;
  if (profile->tree.nodes[TREE_ROOT].total[TIME_CPU_NS] > 0) profile->timing.clocks |= CLOCKS_BOTH;
}

static enum status read_profile(struct profile *profile, struct recording *recording,
                                const struct query *query, reducer *reduce) {
  *profile = (struct profile){
      .query = query,
      .symbols = symbols_create(),
      .tree = tree_create(),
      .range = recording_range(recording),
      .runs = json_object(),
      .engines = json_object(),
      .processes = json_object(),
      .gaps_ns = recording_gaps_ns(recording),
      .timing = {.patterns = json_object()},
      .latencies = latencies_create(),
  };
  struct load load = {
      .profile = profile,
      .recording = recording,
      .reduce = reduce == NULL && query->frames != 0 ? tree_trim : reduce,
      .stacks = tree_create(),
  };
  if (load.reduce == tree_trim) profile->shape = SHAPE_TRIMMED;
  enum status status = recording_visit(recording, add_segment, &load);
  profile->damage_count = json_array_size(recording->damage);
  if (load.reduce != NULL) {
    reduce_stacks(&load);
  } else {
    finish_stacks(profile, &profile->tree);
  }
  tree_release(&load.stacks);
  if (query_is_exact_time(query)) finish_timing(profile);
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
    profile_release(profile);
    *profile = other;
    *query = sampled;
    profile->query = query;
  } else {
    profile_release(&other);
  }
}

enum status profile_load(struct profile *profile, struct recording *recording, struct query *query,
                         reducer *reduce) {
  const char *path = recording->scope->path;
  enum status status = read_profile(profile, recording, query, reduce);
  if (status != STATUS_DONE || json_object_size(profile->runs) == 0) return status;
  if (profile_is_empty(profile) && can_be_estimated(query)) {
    try_estimate(profile, recording, query, reduce);
  }
  if (!profile->is_recorded && !query->may_be_absent) return refuse_unrecorded(profile, path);
  if (query_is_exact_time(query) && query->value == TIME_CPU_NS &&
      !(profile->timing.clocks & CLOCKS_BOTH)) {
    return FAIL("the calls in %s have wall time only; the agent option clock=both adds CPU time",
                path);
  }
  if (query->value_name == NULL && profile_is_skewed(profile)) query->value = query->event->measure;
  return STATUS_DONE;
}

static bool has_uneven_counts(const struct profile *profile) {
  return profile->query->event == &events[EVENT_CPU] && coverage_is_uneven(&profile->coverage);
}

bool profile_is_skewed(const struct profile *profile) {
  return has_uneven_counts(profile) && profile->query->value != profile->query->event->measure;
}

bool profile_was_weighed(const struct profile *profile) {
  return has_uneven_counts(profile) && profile->query->value_name == NULL &&
         !profile->query->is_estimate;
}

void profile_explain_if_empty(const struct profile *profile, const struct scope *scope) {
  const struct query *query = profile->query;
  if (!profile_is_empty(profile)) return;
  if (query->includes.count > 0) {
    say("no samples match; --include is held against whole names, as in 'com.shop.*' or '*Cart*'");
  } else if (scope->threads.count > 0) {
    say("no samples match; 'dunlin report --by thread' shows the threads' names");
  } else if (query_is_exact_time(query)) {
    say("no timed method ran in this part of the recording; 'dunlin info' says what was timed");
  } else {
    say("there are no %s samples in this part of the recording", query->event->name);
  }
}

void profile_release(struct profile *profile) {
  symbols_release(&profile->symbols);
  tree_release(&profile->tree);
  json_decref(profile->runs);
  json_decref(profile->engines);
  json_decref(profile->processes);
  timing_release(&profile->timing);
  latencies_release(&profile->latencies);
  free(profile->note.bytes);
}
