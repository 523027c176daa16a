#include "tools/dunlin/leaks/findings.h"

#include <math.h>
#include <stdlib.h>

#include "tools/dunlin/leaks/verdict.h"

struct census {
  struct suspects *suspects;
  struct id_map ids;   // of the suspects, by their sites' hashes
  struct id_map seen;  // pairs of a suspect and a generation
};

static void count_generation(void *state, const struct holding *holding) {
  struct census *census = state;
  uint32_t id = id_map_get(&census->ids, holding->site->hash);
  if (id == 0) id = id_map_get(&census->ids, holding->site->origin->hash);
  uint64_t pair = (uint64_t)id << 32 | (uint32_t)holding->values[LIVE_GENERATION];
  if (id == 0 || id_map_get(&census->seen, pair) != 0) return;
  map_put(&census->seen, pair, 1);
  census->suspects->items[id - 1].generations++;
}

static void count_generations(const struct study *study, struct suspects *suspects) {
  struct census census = {suspects, map_create(), map_create()};
  for (size_t i = 0; i < suspects->count; i++) {
    const struct suspect *suspect = &suspects->items[i];
    if (suspect->sites->event != EVENT_LIVE) continue;
    map_put(&census.ids, suspect->site->hash, (uint32_t)i + 1);
  }
  replay_each_object(&study->replay, count_generation, &census);
  id_map_release(&census.ids);
  id_map_release(&census.seen);
}

static json_t *amount(double value) {
  return json_integer(llround(value));
}

static json_t *instant(uint64_t time_ns) {
  return json_string(human_instant(time_ns).text);
}

static json_t *history_of(const struct suspect *suspect) {
  json_t *history = json_array();
  const float *floors = suspect->site->series.floors[0];
  // What is expected to survive is spread over the time that no collection has looked at.
  int known = step_at(suspect->sites->range, suspect->sites->known_to_ns, POINTS);
  double expected = suspect->live - (double)suspect->site->series.amount;
  for (int i = 1; i < POINTS; i++) {
    double floor = fmax(floors[i * STEPS / POINTS], 0);
    json_array_append_new(history,
                          amount(floor + expected * fmax(i - known, 0) / (POINTS - known)));
  }
  json_array_append_new(history, amount(suspect->live));
  return history;
}

static json_t *describe_suspect(const struct suspect *suspect, const struct segment *segment,
                                const struct query *query) {
  const struct site *site = suspect->site;
  bool is_heap = suspect->sites->event == EVENT_LIVE;
  double seconds = (double)(suspect->sites->range.to_ns - suspect->trend.since_ns) / NS_PER_SECOND;
  double live_share = is_heap ? suspect->live / fmax((double)site->bytes, 1) : 1;
  json_t *stack = segment == NULL
                      ? json_pack("[s]", "[unknown: pruned]")
                      : place_stack(segment, query, suspect->example->context, suspect->stacks > 1);
  json_t *method =
      segment == NULL ? json_null() : place_method(segment, query, suspect->example->context);
  return json_pack(
      "{ss ss so so so so so so so so so so so so}", "kind", is_heap ? "heap" : "native", "part",
      row_key(is_heap ? ROW_HEAP : row_of_owner(site->owner)), "live_bytes", amount(suspect->live),
      "count", amount((double)site->count * live_share), "resident_bytes",
      is_heap ? json_null() : json_integer(site->resident), "growth_bytes",
      amount(suspect->trend.growth), "error_bytes", amount(suspect->error), "bytes_per_second",
      amount(suspect->trend.growth / seconds), "since", instant(suspect->trend.since_ns),
      "generations", is_heap ? json_integer(suspect->generations) : json_null(), "history",
      history_of(suspect), "stacks", json_integer(suspect->stacks), "method", method, "stack",
      stack);
}

static bool passes_cutoff(const struct study *study, const struct suspect *suspect, double total) {
  return suspect->trend.growth >= total * study->replay.query->cutoff_percent / 100;
}

// Only the suspects are named, from the segment that last stated their levels.
static json_t *describe_suspects(const struct study *study, struct suspects *suspects) {
  if (suspects->count > 0) count_generations(study, suspects);
  struct segment *segments[SIDES] = {NULL};
  bool is_read[SIDES] = {false};
  json_t *sites = json_array();
  double total = suspects_growth(suspects);
  for (size_t i = 0; i < suspects->count && passes_cutoff(study, &suspects->items[i], total); i++) {
    const struct suspect *suspect = &suspects->items[i];
    enum side side = suspect->sites->event == EVENT_LIVE ? SIDE_HEAP : SIDE_NATIVE;
    const char *path = study->replay.last_paths[side];
    if (!is_read[side] && path != NULL)
      segment_read(path, &segments[side], &(struct read_error){0});
    is_read[side] = true;
    json_array_append_new(sites, describe_suspect(suspect, segments[side], study->replay.query));
  }
  for (int side = 0; side < SIDES; side++) {
    if (segments[side] != NULL) segment_free(segments[side]);
  }
  return sites;
}

// Null for one that was not measured, or was always empty.
static json_t *describe_row(const struct split *split, enum row row) {
  json_t *history = json_array();
  bool is_there = split->first[row] != 0;
  for (int i = 0; i < POINTS; i++) {
    json_array_append_new(history, json_integer(split->points[i][row]));
    is_there |= split->points[i][row] != 0;
  }
  if (!is_there && (split->readings == 0 || row != ROW_UNEXPLAINED)) {
    json_decref(history);
    return json_null();
  }
  json_int_t first = split->first[row], end = split_end(split, row);
  return json_pack("{sI sI sI sI sb so}", "start_bytes", first, "end_bytes", end, "growth_bytes",
                   end - first, "late_growth_bytes", (json_int_t)split_late_growth(split, row),
                   "growing", split_is_growing(split, row), "history", history);
}

static void describe_split(json_t *run, const struct split *split) {
  json_t *parts = json_object(), *jvm_parts = json_object();
  for (enum row row = ROW_HEAP; row <= ROW_UNEXPLAINED; row++) {
    json_object_set_new(row_is_within_jvm(row) ? jvm_parts : parts, row_key(row),
                        describe_row(split, row));
  }
  int64_t limit = split->parts[FOOTPRINT_CGROUP_LIMIT];
  json_object_update_new(
      run, json_pack("{so so so so so}", "process", describe_row(split, ROW_PROCESS), "parts",
                     parts, "jvm_parts", jvm_parts, "cgroup", describe_row(split, ROW_CGROUP),
                     "limit_bytes", limit > 0 ? json_integer(limit) : json_null()));
}

static json_t *describe_following(const struct study *study, enum side side) {
  struct range range = study->replay.sites[side].range;
  if (!study_follows(study, side)) return json_null();
  return json_pack("{so so so}", "from", instant(range.from_ns), "to", instant(range.to_ns),
                   "interval_bytes", json_from_count(study->following[side].interval));
}

json_t *findings_of(struct study *study) {
  struct range range = study->replay.range;
  json_t *run = json_copy(study->identity);
  json_object_update_new(
      run, json_pack("{so so so so so so}", "from", instant(range.from_ns), "to",
                     instant(range.to_ns), "from_ns", json_from_count(range.from_ns), "to_ns",
                     json_from_count(range.to_ns), "live", describe_following(study, SIDE_HEAP),
                     "nativemem", describe_following(study, SIDE_NATIVE)));
  json_object_update_new(run, verdict_of(study));
  json_object_set_new(run, "sites", describe_suspects(study, &study->suspects));
  json_object_set_new(run, "unconfirmed_sites", describe_suspects(study, &study->unconfirmed));
  describe_split(run, &study->replay.split);
  return run;
}
