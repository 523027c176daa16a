#include "tools/dunlin/query/profile.h"

#include <stdlib.h>

#include "agent/options/table.h"
#include "tools/dunlin/query/merge.h"
#include "tools/dunlin/query/runs.h"

// The stacks are reduced and let go once they have this many nodes.
enum { MOST_NODES_HELD = 1 << 18 };

struct load {
  struct profile *profile;
  const struct recording *recording;
  reducer *reduce;
  struct tree stacks;
  bool has_segments;
  bool is_recorded;
  struct builder note;  // the agent's reason for not recording the event
};

void profile_choose_event(const struct recording *recording, struct query *query) {
  for (int kind = 0; kind < EVENT_KIND_COUNT && query->event == NULL; kind++) {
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
  if (load->note.size == 0) builder_add(&load->note, run_property(segment, event->note_property));

  load->is_recorded |= segment_records(segment, event);
  coverage_add(&profile->coverage, segment, event, load->recording->wanted);
}

static void reduce_stacks(struct load *load) {
  struct tree *stacks = &load->stacks;
  struct tree *result = &load->profile->tree;
  tree_add_up(stacks);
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
  load->has_segments = true;
  note_facts(load, segment);
  load->is_recorded |=
      merge_segment(segment, load->recording, profile->query, &profile->symbols, stacks) > 0;
  if (load->stacks.count > MOST_NODES_HELD) reduce_stacks(load);
}

static enum status refuse_unrecorded(struct load *load) {
  const char *path = load->recording->scope->path;
  const struct event *event = load->profile->query->event;
  if (load->note.size > 0) {
    return FAIL("%s has no %s samples: %s", path, event->name, builder_text(&load->note).bytes);
  }
  if (load->profile->damage_count > 0) {
    return FAIL("what is intact of %s has no %s samples", path, event->name);
  }
  if (event == &events[EVENT_TIME])
    return FAIL("%s has no timed calls; record them with the agent option time=PATTERN", path);
  const struct option_row *option = option_find(text_of(event->name));
  return FAIL(
      "%s has no %s samples; record them with the agent option %s=%s, or 'dunlin run --%s %s'",
      path, event->name, option->name, option->initial, option->name, option->initial);
}

enum status profile_load(struct profile *profile, struct recording *recording, struct query *query,
                         reducer *reduce) {
  *profile = (struct profile){
      .query = query,
      .symbols = symbols_create(),
      .tree = tree_create(),
      .range = recording_range(recording),
      .runs = json_object(),
      .engines = json_object(),
      .processes = json_object(),
      .gaps_ns = recording_gaps_ns(recording),
  };
  struct load load = {
      .profile = profile,
      .recording = recording,
      .reduce = reduce == NULL && query->frames != 0 ? tree_trim : reduce,
      .stacks = tree_create(),
  };
  enum status status = recording_visit(recording, add_segment, &load);
  profile->damage_count = json_array_size(recording->damage);
  if (load.reduce != NULL) {
    reduce_stacks(&load);
  } else {
    tree_add_up(&profile->tree);
  }
  if (load.has_segments && !load.is_recorded) status = refuse_unrecorded(&load);
  if (query->value_name == NULL && profile_is_skewed(profile)) query->value = query->event->measure;
  tree_release(&load.stacks);
  free(load.note.bytes);
  return status;
}

static bool has_uneven_counts(const struct profile *profile) {
  return profile->query->event == &events[EVENT_CPU] && coverage_is_uneven(&profile->coverage);
}

bool profile_is_skewed(const struct profile *profile) {
  return has_uneven_counts(profile) && profile->query->value != profile->query->event->measure;
}

bool profile_was_weighed(const struct profile *profile) {
  return has_uneven_counts(profile) && profile->query->value_name == NULL;
}

void profile_explain_if_empty(const struct profile *profile, const struct scope *scope) {
  const struct query *query = profile->query;
  if (values_any(profile->tree.nodes[TREE_ROOT].total)) return;
  if (query->includes.count > 0) {
    say("no samples match; --include is held against whole names, as in 'com.shop.*' or '*Cart*'");
  } else if (scope->threads.count > 0) {
    say("no samples match; 'dunlin report --by thread' shows the threads' names");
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
}
