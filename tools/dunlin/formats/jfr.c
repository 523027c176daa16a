// A Flight Recorder file, for the JDK's `jfr`, JMC and the tools that read async-profiler's output.
#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/formats/jfr_events.h"

static const enum event_kind sampled[] = {EVENT_CPU, EVENT_ALLOC, EVENT_WALL, EVENT_LOCK};

enum { SAMPLED_COUNT = sizeof sampled / sizeof *sampled };

// Pauses belong to no request.
static unsigned all_kinds(const struct query *query) {
  unsigned kinds = query_chooses_spans(query) ? 0 : 1U << EVENT_GC;
  for (size_t i = 0; i < SAMPLED_COUNT; i++) kinds |= 1U << sampled[i];
  return kinds;
}

static const char *flag_that_sums_up(const struct query *query) {
  if (query->value_name != NULL) return "--value";
  if (query->level != LEVEL_METHOD) return "--level";
  if (query->grouping != BY_NOTHING) return "--by";
  if (query->frames != 0) return "--frames";
  return query->cutoff_percent > 0 ? "--cutoff" : NULL;
}

static enum status check_jfr(const struct query *query) {
  if (query->is_of_file) {
    return BAD_USAGE(
        "jfr needs each sample's time, which collapsed stacks lack; try --format pprof");
  }
  const char *flag = flag_that_sums_up(query);
  if (flag != NULL) {
    return BAD_USAGE(
        "jfr has single events with whole stacks, which its readers sum up; leave out %s, or try "
        "--format pprof",
        flag);
  }
  if (query->event == NULL || all_kinds(query) & 1U << kind_of(query->event)) return STATUS_DONE;
  return BAD_USAGE("jfr has cpu, wall, alloc, lock and gc events; for %s try --format pprof",
                   query->event->name);
}

// One event's profile finds all that can go wrong before anything is written, and surveys the
// spans.
static bool load_jfr(struct inquiry *inquiry) {
  struct query query = inquiry->query;
  for (size_t i = 0; i < SAMPLED_COUNT && query.event == NULL; i++) {
    query.may_be_absent = recording_has_event(&inquiry->recording, &events[sampled[i]]);
    if (query.may_be_absent) query.event = &events[sampled[i]];
  }
  if (query.event == NULL) query.event = &events[EVENT_CPU];
  return inquiry_load(inquiry, query, keep_only_totals) != NULL;
}

static enum status stream_jfr(FILE *out, struct inquiry *inquiry) {
  const struct query *query = &inquiry->query;
  unsigned kinds = query->event != NULL ? 1U << kind_of(query->event) : all_kinds(query);
  struct jfr_outcome outcome = jfr_write_events(out, inquiry, kinds);
  inquiry->profiles[0].orphans = outcome.orphans;
  if (ferror(out)) return outcome.status;
  if (outcome.is_skewed) {
    say("the interval varies, so counts of samples are out of proportion; --from and --to can "
        "choose a time with one interval");
  }
  if (outcome.lacks_exact_counts)
    say("exact allocation counts are in no span, so they are left out");
  if (!outcome.has_samples) profile_explain_if_empty(&inquiry->profiles[0], &inquiry->scope);
  return outcome.status;
}

const struct format jfr_format = {
    .name = "jfr",
    .file_patterns = {"*.jfr"},
    .is_binary = true,
    .check = check_jfr,
    .load = load_jfr,
    .stream = stream_jfr,
};
