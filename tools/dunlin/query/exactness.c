#include "tools/dunlin/query/exactness.h"

#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/query/runs.h"

enum { MISSED = 1, OVERFLOWED = 2 };

// For each context, which of those marks its stack has.
static uint8_t *find_marks(const struct segment *segment) {
  uint8_t *marks = allocate(segment->context_count, sizeof *marks);
  for (size_t id = CONTEXT_ROOT + 1; id < segment->context_count; id++) {
    const struct frame *frame = &segment->frames[segment->contexts[id].frame];
    struct text name = segment->functions[frame->function].name;
    marks[id] = marks[segment->contexts[id].parent];
    if (frame->kind != FRAME_MARK) continue;
    if (text_equal(name, text_of("[unknown: not counted]"))) marks[id] |= MISSED;
    if (text_equal(name, text_of("[overflow]"))) marks[id] |= OVERFLOWED;
  }
  return marks;
}

static void add_marked(struct exactness *exactness, struct segment *segment,
                       const struct event *event, const struct scope *scope, struct range range) {
  uint8_t *marks = find_marks(segment);
  bool *chosen = scope_choose_threads(scope, segment);
  segment_rewind(segment);
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    // What has no thread of its own may be a chosen one's.
    bool is_stray = segment->threads[sample.thread].tid == 0;
    if (!(chosen[sample.thread] || is_stray) || sample.time_ns >= range.to_ns) continue;
    uint8_t mark = marks[sample.context];
    if (&events[sample.event] == event->levels && sample.values[0] != 0) {
      exactness->has_overflow |= mark & OVERFLOWED;
    }
    if (&events[sample.event] != event || sample.time_ns < range.from_ns) continue;
    exactness->has_overflow |= mark & OVERFLOWED;
    if (mark & OVERFLOWED) exactness->overflow_bytes += sample.values[event->measure];
    if (mark == MISSED) exactness->missed_bytes += sample.values[event->measure];
  }
  segment_rewind(segment);
  free(chosen);
  free(marks);
}

static bool lost_native_calls(const struct segment *segment) {
  return run_counter(segment, "lost.native_unfollowed_bytes") > 0 ||
         run_counter(segment, "lost.native_mapping_changes") > 0 ||
         run_property(segment, "note.nativemem_library").size > 0;
}

void exactness_add(struct exactness *exactness, struct segment *segment, const struct event *event,
                   const struct scope *scope, struct range range) {
  if (event->exact_property == NULL) return;
  bool counts_here = false;
  for (size_t i = 0; i < segment->revision_count; i++) {
    const struct revision *revision = &segment->revisions[i];
    const struct property *exact = revision_property(revision, event->exact_property);
    bool is_on = revision_number(revision, event->interval_property) != 0;
    bool is_exact = is_on && exact != NULL && word_is(exact->value, "true");
    // What was counted is written a little later.
    counts_here |= exact != NULL;
    if (!revision_overlaps(revision, range.from_ns, range.to_ns)) continue;
    exactness->was_counting |= is_exact;
    exactness->was_sampling |= is_on && !is_exact;
    exactness->was_off |= !is_on;
  }
  exactness->has_losses |=
      segment->damage_count > 0 || segment->totals[event - events].unwritten_records > 0;
  exactness->has_losses |= event == &events[EVENT_NATIVE] && lost_native_calls(segment);
  if (counts_here) add_marked(exactness, segment, event, scope, range);
}

bool exactness_holds(const struct exactness *exactness) {
  return exactness->was_counting && !exactness->was_sampling && !exactness->was_off &&
         exactness->missed_bytes == 0 && !exactness->has_overflow && !exactness->has_losses;
}

void exactness_add_to_json(const struct exactness *exactness, json_t *object) {
  json_object_set_new(object, "exact", json_boolean(exactness_holds(exactness)));
  if (!exactness->was_counting || exactness_holds(exactness)) return;
  json_object_set_new(
      object, "inexact",
      json_pack("{sb sb so sb so sb}", "partly_sampled", exactness->was_sampling, "partly_off",
                exactness->was_off, "missed_bytes", json_from_count(exactness->missed_bytes),
                "overflow", exactness->has_overflow, "overflow_bytes",
                json_from_count(exactness->overflow_bytes), "losses", exactness->has_losses));
}

void exactness_describe(struct builder *line, const json_t *object) {
  static const char *const reasons[][2] = {
      {"partly_sampled", "part of the range was sampled"},
      {"partly_off", "counting was off for part of the range"},
      {"overflow", "some sites did not fit and are under [overflow]"},
      {"losses", "some data is missing, and 'dunlin info' says why"},
  };
  if (json_is_true(json_object_get(object, "exact"))) builder_add_string(line, "exact");
  const json_t *inexact = json_object_get(object, "inexact");
  const char *lead = "not exact: ";
  if (count_at(inexact, "missed_bytes") > 0) {
    builder_format(line, "%s%s were not reported by the JVM", lead,
                   human_counted(count_at(inexact, "missed_bytes"), "byte").text);
    lead = "; ";
  }
  for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++) {
    if (!json_is_true(json_object_get(inexact, reasons[i][0]))) continue;
    builder_format(line, "%s%s", lead, reasons[i][1]);
    lead = "; ";
  }
}
