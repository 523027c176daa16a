#include "tools/dunlin/leaks/study.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/leaks/findings.h"
#include "tools/dunlin/query/runs.h"

static const char *const interval_properties[SIDES] = {"live.interval_bytes",
                                                       "nativemem.interval_bytes"};
static const char *const note_properties[SIDES] = {"note.live", "note.nativemem"};

// When a run's sites were followed.
struct plan {
  uint64_t run_id;
  struct range followed[SIDES];
};

// A series needs its range in advance. The first pass takes that for the whole run, and only if it
// was less is there a second.
struct pass {
  const struct recording *recording;
  const struct query *query;
  json_t *runs;
  struct plan *plans;
  size_t plan_count, plan_capacity;
  struct id_map plan_ids;
  bool must_repeat;
  bool is_studying;
  struct study study;
};

static struct range overlap(struct range a, struct range b) {
  struct range both = {MAX(a.from_ns, b.from_ns), MIN(a.to_ns, b.to_ns)};
  return both.from_ns < both.to_ns ? both : (struct range){0};
}

// From its first readable segment on.
static struct range range_of_run(const struct recording *recording,
                                 const struct segment_entry *first) {
  struct range range = {first->identity.start_ns, first->identity.start_ns + NS_PER_MS};
  const struct segment_entry *end = recording->list.entries + recording->list.count;
  for (const struct segment_entry *each = first;
       each < end && each->identity.run_id == first->identity.run_id; each++) {
    range.to_ns = MAX(range.to_ns, each->identity.end_ns);
  }
  range.from_ns = MAX(range.from_ns, recording->wanted.from_ns);
  range.to_ns = MAX(MIN(range.to_ns, recording->wanted.to_ns), range.from_ns + NS_PER_MS);
  return range;
}

static void begin_run(struct pass *pass, const struct segment_entry *entry) {
  uint64_t run_id = entry->identity.run_id;
  struct range range = range_of_run(pass->recording, entry);
  uint32_t id = id_map_get(&pass->plan_ids, run_id);
  if (id == 0) {
    pass->plans =
        reserve(pass->plans, &pass->plan_capacity, pass->plan_count + 1, sizeof(struct plan));
    pass->plans[pass->plan_count++] = (struct plan){run_id, {range, range}};
    map_put(&pass->plan_ids, run_id, id = (uint32_t)pass->plan_count);
  }
  pass->study = (struct study){.run_id = run_id};
  pass->is_studying = true;
  replay_start(&pass->study.replay, pass->recording, pass->query, range,
               pass->plans[id - 1].followed);
}

static void note_following(struct following *following, enum side side,
                           const struct segment *segment, struct range range) {
  struct range covered =
      overlap(range, (struct range){segment->identity.start_ns, segment->identity.end_ns});
  for (size_t i = 0; i < segment->revision_count; i++) {
    const struct revision *revision = &segment->revisions[i];
    struct range part = overlap(covered, (struct range){revision->from_ns, revision->to_ns});
    if (length_of(part) == 0) continue;
    uint64_t interval = revision_number(revision, interval_properties[side]);
    struct range *current = &following->current;
    if (length_of(*current) > 0) part.from_ns = current->from_ns;
    *current = interval > 0 ? part : (struct range){0};
    if (length_of(*current) >= length_of(following->longest)) following->longest = *current;
    following->interval = MAX(following->interval, interval);
  }
  following->note.size = 0;
  builder_add(&following->note, run_property(segment, note_properties[side]));
}

// False when the sites were followed for another time than the plan said.
static bool confirm_plan(struct pass *pass) {
  struct study *study = &pass->study;
  struct plan *plan = &pass->plans[id_map_get(&pass->plan_ids, study->run_id) - 1];
  bool holds = true;
  for (int side = 0; side < SIDES; side++) {
    struct following *following = &study->following[side];
    struct sites *sites = &study->replay.sites[side];
    struct range actual = following->longest;
    if (length_of(actual) > 0 && actual.to_ns == following->current.to_ns) {
      actual.to_ns = study->replay.range.to_ns;
    }
    sites->interval = following->interval > 1 ? following->interval : 0;
    if (length_of(actual) == 0 && sites->count == 0) sites->range = actual;
    holds &= actual.from_ns == sites->range.from_ns && actual.to_ns == sites->range.to_ns;
    plan->followed[side] = actual;
  }
  study->replay.split.has_native &= study_follows(study, SIDE_NATIVE);
  return holds;
}

// Generational ZGC's verdict on an object may come several major collections after its birth.
static void note_if_unjudged(void *state, const struct holding *holding) {
  struct sites *sites = state;
  if (holding->values[LIVE_SURVIVED_BYTES] > 0) return;
  sites->known_to_ns = MIN(sites->known_to_ns, holding->born_ns);
}

static void end_run(struct pass *pass) {
  struct study *study = &pass->study;
  if (!pass->is_studying) return;
  pass->must_repeat |= !confirm_plan(pass);
  replay_each_object(&study->replay, note_if_unjudged, &study->replay.sites[SIDE_HEAP]);
  for (int side = 0; side < SIDES; side++) {
    const struct event *only = pass->query->event;
    struct sites *sites = &study->replay.sites[side];
    bool is_wanted = only == NULL || (side == SIDE_HEAP) == (only == &events[EVENT_LIVE]);
    if (is_wanted && study_follows(study, side)) suspects_add(&study->suspects, sites);
  }
  suspects_rank(&study->suspects);
  if (split_lacks_old_collection(&study->replay.split)) {
    suspects_move_mortal(&study->suspects, &study->unconfirmed);
  }
  json_array_append_new(pass->runs, findings_of(study));
  for (int side = 0; side < SIDES; side++) free(study->following[side].note.bytes);
  json_decref(study->identity);
  free(study->suspects.items);
  free(study->unconfirmed.items);
  replay_release(&study->replay);
  pass->is_studying = false;
}

static void add_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  struct pass *pass = state;
  struct study *study = &pass->study;
  if (study->run_id != entry->identity.run_id) end_run(pass);
  if (!pass->is_studying) begin_run(pass, entry);
  struct builder name = {0};
  run_add_name(&name, segment);
  json_decref(study->identity);
  study->identity = json_pack("{ss so so so}", "run", run_id(segment).text, "name",
                              json_from_text(builder_text(&name)), "service",
                              json_from_text(run_property(segment, "service")), "pid",
                              json_from_count(run_number(segment, "pid")));
  free(name.bytes);
  for (int side = 0; side < SIDES; side++) {
    note_following(&study->following[side], side, segment, study->replay.range);
  }
  replay_segment(&study->replay, entry->path, segment);
}

static enum status take_pass(struct pass *pass, struct recording *recording) {
  json_array_clear(pass->runs);
  enum status status = recording_visit(recording, add_segment, pass);
  end_run(pass);
  return status;
}

enum status study_recording(struct recording *recording, const struct query *query, json_t **runs) {
  struct pass pass = {recording, query, json_array(), .plan_ids = map_create()};
  enum status status = take_pass(&pass, recording);
  if (status == STATUS_DONE && pass.must_repeat) status = take_pass(&pass, recording);
  free(pass.plans);
  id_map_release(&pass.plan_ids);
  *runs = pass.runs;
  return status;
}
