// An OTLP export request, with each JVM's profiles under a resource of its own.
#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/formats/otlp_writer.h"
#include "tools/dunlin/query/arrange.h"

// Without --event.
static const enum event_kind usual[] = {EVENT_CPU, EVENT_ALLOC, EVENT_LIVE, EVENT_WALL, EVENT_LOCK};

enum { USUAL_COUNT = sizeof usual / sizeof *usual };

struct export {
  const struct recording *recording;
  struct query queries[1 + USUAL_COUNT];
  size_t count;
  struct otlp_writer *writer;
  uint64_t omitted, total;  // of the first query
};

// The first event's profile finds all that can go wrong before anything is written.
static bool load_otlp(struct inquiry *inquiry) {
  struct query query = inquiry->query;
  profile_choose_event(&inquiry->recording, &query);
  return inquiry_load(inquiry, query, keep_only_totals) != NULL;
}

static void choose_queries(struct export *export, const struct inquiry *inquiry) {
  const struct query *asked = &inquiry->query, *first = inquiry->profiles[0].query;
  export->queries[export->count++] = *first;
  for (size_t i = 0; i < USUAL_COUNT && asked->event == NULL; i++) {
    struct query query = *asked;
    query.event = &events[usual[i]];
    if (query.event == first->event || (query_chooses_spans(asked) && !query.event->has_spans)) {
      continue;
    }
    if (recording_has_event(export->recording, query.event)) {
      export->queries[export->count++] = query;
    }
  }
}

// A view of one run's entries, which shares all that they own.
static struct recording part_of(const struct recording *whole, size_t first, size_t end) {
  struct recording part = *whole;
  part.list = (struct segment_list){whole->list.entries + first, end - first};
  part.chosen += first;
  part.chosen_count = end - first;
  part.recorded = (struct range){UINT64_MAX, 0};
  for (size_t i = first; i < end; i++) {
    const struct segment_identity *identity = &whole->list.entries[i].identity;
    part.recorded.from_ns = MIN(part.recorded.from_ns, identity->start_ns);
    part.recorded.to_ns = MAX(part.recorded.to_ns, identity->end_ns);
  }
  return part;
}

// The last that is in range and has anything in it, or NULL.
static struct segment *speaker_of(const struct recording *run) {
  for (size_t i = run->list.count; i-- > 0;) {
    struct segment *segment = recording_wants_entry(run, i) ? recording_peek(run, i) : NULL;
    if (segment == NULL) continue;
    if (segment->property_count > 0 || segment->context_count > 1) return segment;
    segment_free(segment);
  }
  return NULL;
}

// Release it whatever the result. One JVM may lack what the recording as a whole has.
static bool load_part(struct profile *profile, struct recording *run, struct query *query) {
  int value = query->value;
  if (query_is_exact_time(query)) query->value = TIME_NS;
  query->may_be_absent = true;
  bool is_loaded = profile_load(profile, run, query, NULL) == STATUS_DONE;
  query->value = value;
  if (query_is_exact_time(query)) add_pause_frames(profile);
  return is_loaded;
}

static bool add_run(struct export *export, struct recording run) {
  if (query_chooses_spans(export->queries) && !recording_has_event(&run, &events[EVENT_SPAN])) {
    return true;
  }
  struct segment *speaker = speaker_of(&run);
  if (speaker == NULL) return true;
  struct profile profiles[1 + USUAL_COUNT];
  struct arrangement arrangement = {.cutoff_percent = export->queries->cutoff_percent};
  size_t count = 0;
  bool is_loaded = true;
  for (; count < export->count && is_loaded; count++) {
    is_loaded = load_part(&profiles[count], &run, &export->queries[count]);
    struct omitted omitted = profile_arrange(&profiles[count], &arrangement);
    if (count == 0) export->omitted += omitted.self;
  }
  export->total += profile_total(profiles, TREE_ROOT);
  if (is_loaded) otlp_writer_add_run(export->writer, profiles, count, speaker);
  while (count > 0) profile_release(&profiles[--count]);
  segment_free(speaker);
  return is_loaded;
}

static enum status stream_otlp(FILE *out, struct inquiry *inquiry) {
  const struct recording *recording = &inquiry->recording;
  struct export export = {recording, .writer = otlp_writer_create()};
  choose_queries(&export, inquiry);
  bool is_done = true;
  for (size_t first = 0, end = 0; is_done && first < recording->list.count; first = end) {
    end = recording_run_end(recording, first);
    is_done = add_run(&export, part_of(recording, first, end));
  }
  if (is_done) {
    struct text message = otlp_writer_finish(export.writer);
    fwrite(message.bytes, 1, message.size, out);
    if (export.omitted > 0) {
      say("--cutoff left out %s of the total", human_share(export.omitted, export.total).text);
    }
    profile_explain_if_empty(&inquiry->profiles[0], &inquiry->scope);
  }
  otlp_writer_free(export.writer);
  return is_done ? STATUS_DONE : STATUS_FAILED;
}

const struct format otlp_format = {
    .name = "otlp",
    .file_patterns = {"*.otlp", "*.otlp.pb"},
    .is_binary = true,
    .check = check_sums,
    .load = load_otlp,
    .stream = stream_otlp,
};
