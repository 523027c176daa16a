#include "tools/dunlin/formats/jfr_events.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/formats/jfr_waits.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/sieve.h"
#include "tools/dunlin/support/scale.h"

struct writer {
  const struct inquiry *inquiry;
  unsigned kinds;
  struct span_window requests;  // in use if it has a survey
  struct jfr_file file;
  struct jfr_constants constants;
  struct jfr_waits waits;
  struct range whole;  // what is both recorded and wanted
  struct range rest;   // of the segment, from this chunk's start on
  bool has_segment, has_samples;
  struct coverage cpu, wall;
  struct exactness allocations;  // only where requests are chosen
};

static bool wants(const struct writer *writer, enum event_kind kind) {
  return writer->kinds & 1U << kind;
}

// The JDK's tools, and those that follow them, know only one kind of sample, with no count. So wall
// samples can be that kind where there are no CPU samples to mix them up with.
static enum jfr_type type_of_wall(const struct writer *writer) {
  return wants(writer, EVENT_CPU) ? JFR_WALL_CLOCK_SAMPLE : JFR_EXECUTION_SAMPLE;
}

static void end_chunk(struct writer *writer, uint64_t end_ns) {
  jfr_add_fixed_constants(&writer->file);
  jfr_end_chunk(&writer->file, (struct range){writer->rest.from_ns, end_ns});
  writer->rest.from_ns = end_ns;
}

static void make_room(void *state, uint64_t time_ns) {
  struct writer *writer = state;
  if (!jfr_chunk_is_full(&writer->file)) return;
  end_chunk(writer, MIN(MAX(time_ns, writer->rest.from_ns), writer->rest.to_ns));
}

// A sample stands for the time up to its own, which may reach back out of the range.
static uint64_t reach_of(const struct writer *writer, const struct sample *sample) {
  uint64_t ns = sample->values[events[sample->event].measure];
  return MIN(ns, sample->time_ns - MIN(writer->whole.from_ns, sample->time_ns));
}

static void put_start(struct writer *writer, uint64_t time_ns, struct jfr_place place) {
  JFR_PUT(&writer->file.draft, jfr_ticks(&writer->file, time_ns), place.thread, place.stack);
}

static void write_each_sample(struct writer *writer, const struct sample *sample) {
  uint64_t count = sample->values[0], reach = reach_of(writer, sample);
  for (uint64_t later = count; later-- > 0 && !ferror(writer->file.out);) {
    make_room(writer, sample->time_ns);
    put_start(writer, sample->time_ns - scale(reach, later, count),
              jfr_place_of(&writer->constants, sample));
    jfr_put_number(&writer->file.draft, jfr_state_of(sample));
    jfr_add_event(&writer->file, JFR_EXECUTION_SAMPLE);
  }
}

static void write_wall_time(struct writer *writer, const struct sample *sample) {
  put_start(writer, sample->time_ns - reach_of(writer, sample),
            jfr_place_of(&writer->constants, sample));
  JFR_PUT(&writer->file.draft, jfr_state_of(sample), sample->values[WALL_SAMPLES],
          sample->values[WALL_NS]);
  jfr_add_event(&writer->file, JFR_WALL_CLOCK_SAMPLE);
}

static void write_allocation(struct writer *writer, const struct sample *sample) {
  struct jfr_place place = jfr_place_of(&writer->constants, sample);
  put_start(writer, sample->time_ns, place);
  JFR_PUT(&writer->file.draft, place.type, sample->values[ALLOC_BYTES]);
  jfr_add_event(&writer->file, JFR_ALLOCATION_SAMPLE);
}

// Those that the agent could not keep apart share their time evenly.
static void write_pauses(struct writer *writer, const struct sample *sample) {
  struct jfr_file *file = &writer->file;
  const uint64_t ns = sample->values[GC_NS], count = sample->values[GC_PAUSES], thread = 0;
  for (uint64_t i = 0; i < count && !ferror(file->out); i++) {
    make_room(writer, sample->time_ns);
    uint64_t before = scale(ns, i, count);
    JFR_PUT(&file->draft, jfr_ticks(file, sample->time_ns + before),
            scale(ns, i + 1, count) - before, thread, sample->values[GC_NUMBER] - (count - 1 - i));
    jfr_put_text(&file->draft, text_of("GC Pause"));
    jfr_add_event(file, JFR_GC_PAUSE);
  }
}

static void write_sample(struct writer *writer, const struct sample *sample) {
  make_room(writer, sample->time_ns);
  if (sample->event == EVENT_GC) {
    write_pauses(writer, sample);
  } else if (sample->event == EVENT_ALLOC) {
    write_allocation(writer, sample);
  } else if (sample->event == EVENT_WALL && type_of_wall(writer) == JFR_WALL_CLOCK_SAMPLE) {
    write_wall_time(writer, sample);
  } else {
    write_each_sample(writer, sample);
  }
}

static void write_jvm(struct writer *writer, const struct segment *segment) {
  struct builder *draft = &writer->file.draft;
  jfr_put_number(draft, jfr_ticks(&writer->file, writer->rest.from_ns));
  const struct text flags = text_of("");
  const struct text facts[] = {run_property(segment, "jvm.name"),
                               run_property(segment, "jvm.version"), flags, flags,
                               run_property(segment, "command")};
  for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) jfr_put_text(draft, facts[i]);
  JFR_PUT(draft, JFR_UNKNOWN, run_number(segment, "pid"));
  jfr_add_event(&writer->file, JFR_JVM_INFORMATION);
}

// The interval is what turns a count of samples into time.
static void write_periods(struct writer *writer, const struct segment *segment,
                          enum event_kind kind, enum jfr_type type) {
  struct builder *draft = &writer->file.draft;
  uint64_t written = 0;
  for (size_t i = 0; i < segment->revision_count && wants(writer, kind); i++) {
    const struct revision *revision = &segment->revisions[i];
    if (!revision_overlaps(revision, writer->rest.from_ns, writer->rest.to_ns)) continue;
    uint64_t interval = revision_number(revision, events[kind].interval_property);
    if (interval == 0 || interval == written) continue;
    written = interval;
    struct phrase period;
    bool is_round = interval % NS_PER_MS == 0;
    snprintf(period.text, sizeof period.text, "%" PRIu64 " %s",
             is_round ? interval / NS_PER_MS : interval, is_round ? "ms" : "ns");
    JFR_PUT(draft, jfr_ticks(&writer->file, MAX(revision->from_ns, writer->rest.from_ns)), type);
    jfr_put_text(draft, text_of("period"));
    jfr_put_text(draft, text_of(period.text));
    jfr_add_event(&writer->file, JFR_ACTIVE_SETTING);
  }
}

static bool next_sample(struct writer *writer, struct sieve *sieve, unsigned kinds,
                        struct sample *sample) {
  if ((writer->kinds & kinds) == 0 || ferror(writer->file.out)) return false;
  if (!sieve_next(sieve, writer->kinds & kinds, sample)) return false;
  writer->has_samples |= sample->event != EVENT_GC || writer->kinds == 1U << EVENT_GC;
  return true;
}

static void write_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  struct writer *writer = state;
  const struct recording *recording = &writer->inquiry->recording;
  if (ferror(writer->file.out)) return;
  struct span_window *requests = writer->requests.survey != NULL ? &writer->requests : NULL;
  if (requests != NULL) span_window_enter(requests, entry, segment);
  struct sieve sieve = sieve_create(segment, recording, &writer->inquiry->query, requests);
  struct sample sample;
  jfr_constants_enter(&writer->constants, segment);
  while (next_sample(writer, &sieve, 1U << EVENT_LOCK, &sample)) {
    jfr_waits_add(&writer->waits, &sample);
  }
  jfr_waits_settle_held(&writer->waits);
  if (writer->has_segment) end_chunk(writer, writer->rest.to_ns);

  writer->has_segment = true;
  writer->rest.from_ns = MAX(segment->identity.start_ns, recording->wanted.from_ns);
  writer->rest.to_ns =
      MAX(MIN(segment->identity.end_ns, recording->wanted.to_ns), writer->rest.from_ns);
  write_jvm(writer, segment);
  write_periods(writer, segment, EVENT_CPU, JFR_EXECUTION_SAMPLE);
  write_periods(writer, segment, EVENT_WALL, type_of_wall(writer));
  coverage_add(&writer->cpu, segment, &events[EVENT_CPU], recording->wanted);
  coverage_add(&writer->wall, segment, &events[EVENT_WALL], recording->wanted);
  if (requests != NULL && wants(writer, EVENT_ALLOC)) {
    exactness_add(&writer->allocations, segment, &events[EVENT_ALLOC], recording->scope,
                  recording->wanted);
  }
  segment_rewind(segment);
  while (next_sample(writer, &sieve, ~(1U << EVENT_LOCK), &sample)) write_sample(writer, &sample);
  jfr_waits_write(&writer->waits);
  sieve_release(&sieve);
}

struct jfr_outcome jfr_write_events(FILE *out, struct inquiry *inquiry, unsigned kinds) {
  struct range whole = recording_range(&inquiry->recording);
  struct writer writer = {
      .inquiry = inquiry,
      .kinds = kinds,
      .requests = {.survey = inquiry->profiles[0].survey, .recording = &inquiry->recording},
      .file = jfr_file_create(out, whole.from_ns),
      .waits = {.constants = &writer.constants, .make_room = make_room, .state = &writer},
      .whole = whole,
      .rest = whole,
  };
  writer.constants = jfr_constants_create(&writer.file);
  enum status status = recording_visit(&inquiry->recording, write_segment, &writer);
  jfr_waits_settle_held(&writer.waits);
  end_chunk(&writer, writer.rest.to_ns);
  span_window_finish(&writer.requests);
  jfr_waits_release(&writer.waits);
  jfr_constants_release(&writer.constants);
  jfr_file_release(&writer.file);
  return (struct jfr_outcome){
      .status = status,
      .has_samples = writer.has_samples,
      .is_skewed = (wants(&writer, EVENT_CPU) && coverage_is_uneven(&writer.cpu)) ||
                   (wants(&writer, EVENT_WALL) && coverage_is_uneven(&writer.wall)),
      .lacks_exact_counts = writer.allocations.was_counting,
      .orphans = writer.requests.orphans,
  };
}
