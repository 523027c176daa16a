#include "tools/dunlin/compare/sides.h"

#include <math.h>
#include <stdlib.h>

#include "tools/dunlin/compare/remarks.h"
#include "tools/dunlin/query/selection.h"

const char *const per_names[] = {"time", "request", "share", "run"};
const char *const per_phrases[] = {"per second", "per request", "as shares", "in all"};

// Per request, --span names what is counted also where samples are in no span.
static enum status settle_query(struct sides *sides) {
  struct query *query = &sides->query;
  struct patterns names = query->spans.names;
  if (sides->per == PER_REQUEST) query->spans.names.count = 0;
  enum status status = query_settle(query, NULL);
  query->spans.names = names;
  if (status != STATUS_DONE) return status;
  if (query->event != NULL && event_is_of_process(kind_of(query->event))) {
    return BAD_USAGE(
        "--event %s has no stacks to compare; 'dunlin report --event %s' shows each side",
        query->event->name, query->event->name);
  }
  if (query->grouping == BY_JVM || query->grouping == BY_MINUTE) {
    return BAD_USAGE("no %s is on both sides; choose each side with %s",
                     query->grouping == BY_JVM ? "JVM" : "minute",
                     query->grouping == BY_JVM ? "a folder or a range" : "DIR@FROM..TO");
  }
  if (sides->per == PER_REQUEST && selects_by_tags(&query->spans)) {
    return BAD_USAGE(
        "requests are not counted by trace or label, so --per request cannot use them");
  }
  return STATUS_DONE;
}

static bool all_have(const struct sides *sides, const struct event *event) {
  for (const struct side *side = sides->each; side < sides->each + SIDES; side++) {
    if (side->recording.scope != NULL && !recording_has_event(&side->recording, event))
      return false;
  }
  return true;
}

static const struct event *common_event(const struct sides *sides) {
  for (const struct event *const *event = named_events; *event != NULL; event++) {
    bool will_do = query_chooses_spans(&sides->query) ? (*event)->has_spans
                                                      : !event_is_of_process(kind_of(*event));
    if (will_do && all_have(sides, *event)) return *event;
  }
  return &events[EVENT_CPU];
}

static enum status settle_per(struct sides *sides, int file_count) {
  const struct query *query = &sides->query;
  bool is_state = query->event != NULL && query->event->levels != NULL &&
                  query->value >= first_level_value(query->event);
  if (sides_are_spans(sides) &&
      (sides->per != PER_DEFAULT || query->spans.has_threshold || query->grouping != BY_NOTHING)) {
    return BAD_USAGE(
        "--event span compares each name's percentiles; leave out --per, --by and --slower-than");
  }
  if (sides->per == PER_DEFAULT) {
    sides->per = is_state ? PER_RUN : file_count > 0 ? PER_SHARE : PER_TIME;
  }
  if (sides->per >= PER_SHARE || (file_count == 0 && !is_state)) return STATUS_DONE;
  return BAD_USAGE("%s; try --per share, or --per run for the amounts as they are",
                   is_state                 ? "live memory is a state and has no rate"
                   : sides->per == PER_TIME ? "collapsed stacks have no times"
                                            : "collapsed stacks have no requests");
}

// Recordings come first, since a collapsed file is taken to be of their event.
static enum status open_sides(struct sides *sides) {
  struct query *query = &sides->query;
  int file_count = 0;
  enum status status = STATUS_DONE;
  for (struct side *side = sides->each; side < sides->each + SIDES; side++) {
    side->scope = sides->scope;
    status = scope_set_path(&side->scope, side->operand);
    if (status != STATUS_DONE) return status;
    bool is_file = is_stack_file(side->scope.path);
    file_count += is_file;
    if (!is_file) status = recording_open(&side->recording, &side->scope);
    if (status != STATUS_DONE) return status;
  }
  if (query->event == NULL && file_count < SIDES) query->event = common_event(sides);
  // Samples of different intervals cannot be compared, and their times can.
  if (query->value_name == NULL && file_count == 0 && !sides_are_spans(sides)) {
    query->value = query->event->measure;
  }
  status = settle_per(sides, file_count);
  for (struct side *side = sides->each; side < sides->each + SIDES && status == STATUS_DONE;
       side++) {
    side->query = *query;
    if (side->recording.scope != NULL) continue;
    status = recording_open_any(&side->recording, &side->scope, &side->query);
  }
  query->event = sides->each[SIDE_A].query.event;
  return status;
}

static enum status load_recorded(struct profile *profile, struct side *side, struct query *query) {
  query->may_be_absent = true;
  query->value_name = query->event->values[query->value].name;
  if (profile_load(profile, &side->recording, query, NULL) != STATUS_DONE) return STATUS_FAILED;
  if (json_object_size(profile->runs) == 0)
    return FAIL("nothing was recorded in %s", side->operand);
  return profile->is_recorded ? STATUS_DONE : profile_refuse(profile, query->event, side->operand);
}

static enum status load_profiles(struct sides *sides, bool in_spans) {
  for (struct side *side = sides->each; side < sides->each + SIDES; side++) {
    if (side->profile.query != NULL) profile_release(&side->profile);
    if (!in_spans) side->query.spans = (struct span_selectors){0};
    side->query.frames = 0;
    side->query.wants_variances = side->query.wants_libraries = true;
    side->query.wants_latency = sides_are_spans(sides);
    if (load_recorded(&side->profile, side, &side->query) != STATUS_DONE) return STATUS_FAILED;
  }
  return STATUS_DONE;
}

static enum status load_stacks(struct sides *sides) {
  bool in_spans = sides->query.event->has_spans && query_chooses_spans(&sides->query);
  enum status status = load_profiles(sides, in_spans);
  bool was_counting = sides->each[SIDE_A].profile.exactness.was_counting ||
                      sides->each[SIDE_B].profile.exactness.was_counting;
  if (status != STATUS_DONE || !in_spans || !was_counting) return status;
  if (sides->per == PER_REQUEST && !sides->query.spans.has_threshold)
    return load_profiles(sides, false);
  return FAIL("exact counts are in no span, so %s cannot choose from them",
              span_selectors_given(&sides->query.spans));
}

static enum status refuse_names(const struct side *side, const struct profile *spans) {
  enum { MOST_LISTED = 10 };
  struct builder names = {0};
  for (size_t i = 0; i < spans->spans.count && i < MOST_LISTED; i++) {
    builder_add_string(&names, i > 0 ? ", " : "");
    builder_add(&names, spans->symbols.items[spans->spans.items[i].name].name);
  }
  say("%s has spans of %zu names, which may lie in one another; choose the requests with --span: "
      "%s%s",
      side->operand, spans->spans.count, builder_text(&names).bytes,
      spans->spans.count > MOST_LISTED ? ", …" : "");
  free(names.bytes);
  return STATUS_BAD_USAGE;
}

// Those of all threads, since --thread may choose the ones that work for them.
static enum status count_requests(struct sides *sides, struct side *side) {
  struct query query = {.event = &events[EVENT_SPAN], .spans = sides->query.spans};
  struct profile spans;
  side->scope.threads.count = 0;
  enum status status = load_recorded(&spans, side, &query);
  side->scope.threads = sides->scope.threads;
  side->requests = spans.totals[SPAN_COUNT];
  side->exposure = (double)side->requests;
  if (status == STATUS_DONE && side->requests == 0) {
    status = FAIL("no request ended in %s, so there is nothing to divide by", side->operand);
    selection_explain_emptiness(&spans);
  } else if (status == STATUS_DONE && query.spans.names.count == 0 && spans.spans.count > 1) {
    status = refuse_names(side, &spans);
  } else if (status == STATUS_DONE && spans.coverage.on_ns > 0) {
    double part = (double)side->profile.coverage.on_ns / (double)spans.coverage.on_ns;
    side->exposure *= query_chooses_spans(&side->query) ? fmin(part, 1) : part;
    if (fabs(side->exposure / (double)side->requests - 1) > 0.01) {
      remark(sides,
             "in %s, %s and spans were on for different times, so the count of requests is scaled "
             "to match",
             side_letter((int)(side - sides->each)), side->query.event->name);
    }
  }
  profile_release(&spans);
  return status;
}

static enum status measure(struct sides *sides, struct side *side) {
  enum status status = sides->per == PER_REQUEST ? count_requests(sides, side) : STATUS_DONE;
  if (sides->per == PER_TIME) side->exposure = (double)side->profile.coverage.on_ns / NS_PER_SECOND;
  if (sides->per == PER_SHARE) side->exposure = (double)side_total(side);
  if (sides->per == PER_RUN) side->exposure = 1;
  // The Java API's spans need no option.
  if (sides_are_spans(sides) && side->exposure == 0) {
    side->exposure = (double)side->profile.coverage.off_ns / NS_PER_SECOND;
  }
  if (status != STATUS_DONE || side->exposure > 0) return status;
  if (sides->per != PER_SHARE)
    return FAIL("%s was off throughout %s", side->query.event->name, side->operand);
  say("%s is empty, so it has no shares to compare", side->operand);
  profile_explain_if_empty(&side->profile, &side->scope);
  return STATUS_FAILED;
}

// These are collected about once a second, and each lot is wholly inside a range or outside it.
static double slack_of(const struct sides *sides, const struct side *side) {
  const struct recording *recording = &side->recording;
  bool is_cut = recording->wanted.from_ns > recording->recorded.from_ns ||
                recording->wanted.to_ns < recording->recorded.to_ns;
  if (!is_cut || sides->per == PER_SHARE || query_is_of_state(&side->query)) return 0;
  enum event_kind kind = kind_of(side->query.event);
  bool comes_in_lots = kind == EVENT_TIME || kind == EVENT_COUNTER || kind == EVENT_NATIVE ||
                       side->profile.exactness.was_counting || sides->per == PER_REQUEST;
  struct range range = recording_range(recording);
  if (!comes_in_lots || range.to_ns <= range.from_ns) return 0;
  return (double)NS_PER_SECOND / (double)(range.to_ns - range.from_ns);
}

static enum status check_intervals(const struct sides *sides) {
  const struct profile *a = &sides->each[SIDE_A].profile, *b = &sides->each[SIDE_B].profile;
  enum event_kind kind = kind_of(sides->query.event);
  bool counts_samples = (kind == EVENT_CPU || kind == EVENT_WALL) && sides->query.value == 0;
  if (!counts_samples || sides->per == PER_SHARE || a->query->is_of_file || b->query->is_of_file) {
    return STATUS_DONE;
  }
  bool is_even = !profile_is_skewed(a) && !profile_is_skewed(b) &&
                 a->coverage.longest_interval == b->coverage.longest_interval;
  return is_even ? STATUS_DONE
                 : FAIL("the intervals differ, so samples cannot be compared; use --value ns");
}

enum status sides_load(struct sides *sides) {
  sides->notes = json_array();
  if (strcmp(sides->each[SIDE_A].operand, "-") == 0 &&
      strcmp(sides->each[SIDE_B].operand, "-") == 0) {
    return BAD_USAGE("only one side can be standard input");
  }
  enum status status = settle_query(sides);
  if (status == STATUS_DONE) status = open_sides(sides);
  if (status == STATUS_DONE) status = load_stacks(sides);
  for (int i = 0; i < SIDES && status == STATUS_DONE; i++) {
    status = measure(sides, &sides->each[i]);
    sides->each[i].slack = slack_of(sides, &sides->each[i]);
  }
  if (status == STATUS_DONE) status = check_intervals(sides);
  if (status == STATUS_DONE) remark_on_sides(sides);
  return status;
}

void sides_release(struct sides *sides) {
  for (struct side *side = sides->each; side < sides->each + SIDES; side++) {
    if (side->profile.query != NULL) profile_release(&side->profile);
    recording_release(&side->recording);
    free(side->scope.path);
  }
  json_decref(sides->notes);
  query_release(&sides->query);
  scope_release(&sides->scope);
}
