#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/info/info.h"
#include "tools/dunlin/query/coverage.h"
#include "tools/dunlin/query/exactness.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/snapshots.h"

// What is added up over the segments of the run being read.
struct tally {
  struct segment_identity first;
  uint64_t segments;
  uint64_t bytes;
  uint64_t selected[EVENT_KIND_COUNT][ROW_VALUES];  // with the last state of the levels
  struct exactness exactness[EVENT_KIND_COUNT];
  bool was_on[EVENT_KIND_COUNT];
};

struct info_collector {
  const struct recording *recording;
  json_t *runs;
  struct tally tally;
};

static void set(json_t *object, const char *key, json_t *value) {
  json_object_set_new(object, key, value);
}

static void set_time(json_t *object, const char *key, uint64_t ns) {
  char ms_key[32];
  snprintf(ms_key, sizeof ms_key, "%s_ms", key);
  set(object, key, json_string(human_instant(ns).text));
  set(object, ms_key, json_from_count(ns / NS_PER_MS));
}

static json_t *text_or_null(const struct segment *segment, const char *key) {
  const struct property *property = segment_property(segment, key);
  return property != NULL ? json_from_text(property->value) : json_null();
}

static json_t *number_or_null(const struct segment *segment, const char *key) {
  return segment_property(segment, key) != NULL ? json_from_count(run_number(segment, key))
                                                : json_null();
}

static json_t *properties_under(const struct segment *segment, const char *prefix) {
  json_t *object = json_object();
  for (size_t i = 0; i < segment->property_count; i++) {
    struct text key = segment->properties[i].key;
    if (word_take(&key, prefix))
      set(object, key.bytes, json_from_text(segment->properties[i].value));
  }
  return object;
}

static json_t *counters_under(const struct segment *segment, const char *prefix) {
  json_t *object = json_object();
  for (size_t i = 0; i < segment->counter_count; i++) {
    struct text name = segment->counters[i].name;
    if (word_take(&name, prefix))
      set(object, name.bytes, json_from_count(segment->counters[i].value));
  }
  return object;
}

// Levels have no totals, so the selected state stands in both.
static json_t *describe_event(const struct segment *segment, const struct tally *tally,
                              const struct event *event) {
  enum event_kind kind = kind_of(event);
  const struct event_totals *totals = &segment->totals[kind];
  uint64_t total[ROW_VALUES] = {0}, unwritten[ROW_VALUES] = {0};
  memcpy(total, totals->values, sizeof totals->values);
  memcpy(unwritten, totals->unwritten, sizeof totals->unwritten);
  for (int i = first_level_value(event); event->levels != NULL && i < ROW_VALUES; i++) {
    total[i] = tally->selected[kind][i];
  }
  bool recorded = segment_records(segment, event) || totals->records > 0 ||
                  (event->levels != NULL && tally->was_on[kind]);
  json_t *facts = json_pack(
      "{sb so so so so}", "recorded", recorded, "interval",
      event->has_interval ? number_or_null(segment, event->interval_property) : json_null(),
      "total", event_json(event, total), "selected", event_json(event, tally->selected[kind]),
      "unwritten", event_json(event, unwritten));
  if (kind == EVENT_SPAN && recorded) set(facts, "skipped", info_describe_skipped(segment));
  // Only the samples themselves tell the states.
  for (int i = WALL_ROW_RUNNING; kind == EVENT_WALL && i <= WALL_ROW_IN_IO; i++) {
    json_object_del(json_object_get(facts, "total"), event->values[i].name);
    json_object_del(json_object_get(facts, "unwritten"), event->values[i].name);
  }
  if (event->exact_property != NULL) exactness_add_to_json(&tally->exactness[kind], facts);
  return facts;
}

static json_t *describe_events(const struct segment *segment, const struct tally *tally) {
  json_t *all = json_object();
  for (const struct event *const *event = named_events; *event != NULL; event++) {
    set(all, (*event)->name, describe_event(segment, tally, *event));
  }
  return all;
}

// The process's CPU time includes the agent's, and the program's is the rest.
static json_t *describe_cost(const struct segment *segment) {
  json_t *cost = counters_under(segment, "cost.");
  uint64_t total = 0;
  for (size_t i = 0; cost_counters[i] != NULL; i++) total += run_counter(segment, cost_counters[i]);
  uint64_t process = run_counter(segment, "process.cpu_ns");
  uint64_t program = process > total ? process - total : 0;
  set(cost, "total_ns", json_from_count(total));
  set(cost, "program_cpu_ns", json_from_count(program));
  set(cost, "percent", program > 0 ? json_real(percent_of(total, program)) : json_null());
  return cost;
}

static json_t *describe_budget(const struct segment *segment) {
  double percent = strtod(run_property(segment, "budget.percent").bytes, NULL);
  if (!(percent > 0 && percent <= 100)) return json_null();
  uint64_t stretch = run_counter(segment, "budget.stretch");
  return json_pack("{sf so}", "percent", percent, "stretch",
                   json_from_count(stretch > 1 ? stretch : 1));
}

static void extend_timeline(json_t *timeline, const struct segment *segment, struct range wanted) {
  for (size_t i = 0; i < segment->note_count; i++) {
    const struct note *note = &segment->notes[i];
    if (note->time_ns < wanted.from_ns || note->time_ns >= wanted.to_ns) continue;
    json_t *entry = json_object();
    set_time(entry, "time", note->time_ns);
    set(entry, "text", json_from_text(note->text));
    json_array_append_new(timeline, entry);
  }
}

// From what each segment repeats.
static void describe_run(json_t *run, const struct segment *segment) {
  static const char *const texts[][2] = {
      {"service", "service"},         {"host", "host"},
      {"command", "command"},         {"jvm_name", "jvm.name"},
      {"jvm_version", "jvm.version"}, {"dunlin_version", "dunlin.version"},
      {"engine", "cpu.engine"},       {"walker", "walker"},
  };
  set(run, "pid", number_or_null(segment, "pid"));
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    set(run, texts[i][0], text_or_null(segment, texts[i][1]));
  }
  set(run, "depth", number_or_null(segment, "depth"));
  set(run, "labels", properties_under(segment, "label."));
  set(run, "notes", properties_under(segment, "note."));
  set_time(run, "started", segment->run_start_ns);
  set(run, "cost", describe_cost(segment));
  set(run, "budget", describe_budget(segment));
  json_t *memory = counters_under(segment, "memory.");
  set(memory, "limit_bytes", number_or_null(segment, "memory.limit_bytes"));
  set(run, "memory", memory);
  set(run, "lost", counters_under(segment, "lost."));
  json_t *properties = properties_under(segment, "");
  for (size_t i = 0; i < segment->list_count; i++) {
    set(properties, segment->lists[i].key.bytes, json_from_text(segment->lists[i].value));
  }
  set(run, "properties", properties);
  set(run, "counters", counters_under(segment, ""));
}

static void take_state(struct info_collector *collector, struct segment *segment,
                       const struct event *event, const bool *chosen) {
  uint64_t until_ns = segment_last_on(segment, event, collector->recording->wanted.to_ns);
  if (until_ns == 0) return;
  uint64_t *values = collector->tally.selected[kind_of(event)];
  for (int i = first_level_value(event); i < ROW_VALUES; i++) values[i] = 0;
  collector->tally.was_on[kind_of(event)] = true;
  struct snapshot snapshot = snapshot_take(segment, until_ns);
  for (size_t i = 0; i < snapshot.state.count; i++) {
    const struct sample *level = &snapshot.state.levels[i];
    if (&events[level->event] != event->levels || !chosen[level->thread]) continue;
    values_add_sample(values, first_level_value(event), level);
  }
  level_state_release(&snapshot.state);
}

static void count_samples(struct info_collector *collector, struct segment *segment) {
  const struct recording *recording = collector->recording;
  bool *chosen = scope_choose_threads(recording->scope, segment);
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (event_is_level(sample.event) || !recording_wants(recording, &sample)) continue;
    if (!chosen[sample.thread] && !event_is_of_process(sample.event)) continue;
    values_add_sample(collector->tally.selected[sample.event], 0, &sample);
  }
  for (const struct event *const *event = named_events; *event != NULL; event++) {
    struct exactness *exactness = &collector->tally.exactness[kind_of(*event)];
    exactness_add(exactness, segment, *event, recording->scope, recording->wanted);
    exactness->has_losses |=
        segment->identity.sequence - collector->tally.first.sequence >= collector->tally.segments;
    if ((*event)->levels != NULL) take_state(collector, segment, *event, chosen);
  }
  free(chosen);
}

void info_add_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  struct info_collector *collector = state;
  struct tally *tally = &collector->tally;
  bool is_new_run = tally->segments == 0 || tally->first.run_id != segment->identity.run_id;
  if (is_new_run) {
    *tally = (struct tally){.first = segment->identity};
    json_array_append_new(collector->runs,
                          json_pack("{ss s[]}", "id", run_id(segment).text, "timeline"));
  }
  json_t *run = json_array_get(collector->runs, json_array_size(collector->runs) - 1);
  tally->segments++;
  tally->bytes += entry->bytes;
  count_samples(collector, segment);
  extend_timeline(json_object_get(run, "timeline"), segment, collector->recording->wanted);
  // A segment that damage has left without its facts must not hide those of the one before.
  if (is_new_run || segment->property_count > 0) {
    describe_run(run, segment);
    set(run, "events", describe_events(segment, tally));
    set(run, "timing", info_describe_timing(segment, json_object_get(run, "timing")));
  }
  set_time(run, "from", tally->first.start_ns);
  set_time(run, "to", segment->identity.end_ns);
  set(run, "ended_cleanly", json_boolean(segment->ended_cleanly));
  set(run, "segments", json_from_count(tally->segments));
  set(run, "first_segment", json_from_count(tally->first.sequence));
  set(run, "disk_bytes", json_from_count(tally->bytes));
}

struct info_collector *info_begin(const struct recording *recording) {
  struct info_collector *collector = allocate(1, sizeof *collector);
  *collector = (struct info_collector){.recording = recording, .runs = json_array()};
  return collector;
}

json_t *info_finish(struct info_collector *collector) {
  const struct recording *recording = collector->recording;
  uint64_t bytes = 0;
  for (size_t i = 0; i < recording->list.count; i++) bytes += recording->list.entries[i].bytes;
  struct range range = recording_range(recording);
  json_t *info = json_pack("{so}", "path", json_from_text(text_of(recording->scope->path)));
  set_time(info, "from", range.from_ns);
  set_time(info, "to", range.to_ns);
  set(info, "segments", json_from_count(recording->list.count));
  set(info, "disk_bytes", json_from_count(bytes));
  set(info, "jvms", collector->runs);
  set(info, "damage", json_copy(recording->damage));
  free(collector);
  return info;
}

enum status info_collect(struct recording *recording, json_t **info) {
  struct info_collector *collector = info_begin(recording);
  enum status status = recording_visit(recording, info_add_segment, collector);
  *info = info_finish(collector);
  return status;
}
