#include "tools/dunlin/query/events.h"

#include <stdio.h>

const struct event events[EVENT_KIND_COUNT] =
    {
        [EVENT_CPU] =
            {
                .name = "cpu",
                .title = "CPU",
                .default_view = "flat",
                .interval_property = "cpu.interval_ns",
                .note_property = "note.cpu",
                .pprof_period_type = "cpu",
                .measure = 1,
                .values = {{"samples", "Samples", "sample", human_count, "samples", "count"},
                           {"ns", "Time", NULL, human_duration, "cpu", "nanoseconds"}},
            },
        [EVENT_ALLOC] =
            {
                .name = "alloc",
                .title = "Allocations",
                .default_view = "sites",
                .interval_property = "alloc.interval_bytes",
                .note_property = "note.alloc",
                .pprof_period_type = "space",
                .measure = 0,
                .values = {{"bytes", "Bytes", NULL, human_bytes, "alloc_space", "bytes"},
                           {"objects", "Objects", "object", human_count, "alloc_objects", "count"}},
            },
        [EVENT_TIME] =
            {
                .name = "time",
                .title = "Timed calls",
                .default_view = "flat",
                .interval_property = "time.enabled",
                .note_property = "note.time",
                .pprof_period_type = "wall",
                .measure = TIME_NS,
                .values = {{"ns", "Time", NULL, human_duration, "wall", "nanoseconds"},
                           {"calls", "Calls", "call", human_count, "calls", "count"},
                           {"cpu-ns", "CPU", NULL, human_duration, "cpu", "nanoseconds"},
                           {"gc-ns", "GC", NULL, human_duration, "gc", "nanoseconds"},
                           {"probe-ns", "Probes", NULL, human_duration, "probes", "nanoseconds"}},
            },
};

static struct phrase timed_amounts(const uint64_t values[SAMPLE_VALUES]) {
  struct phrase pauses = {""}, cpu = {""}, all;
  if (values[TIME_GC_NS] > 0) {
    snprintf(pauses.text, sizeof pauses.text, " with %.16s in GC pauses",
             human_duration(values[TIME_GC_NS]).text);
  }
  if (values[TIME_CPU_NS] > 0) {
    snprintf(cpu.text, sizeof cpu.text, ", %.16s of CPU", human_duration(values[TIME_CPU_NS]).text);
  }
  snprintf(all.text, sizeof all.text, "%.32s, %.16s%.40s%.32s",
           human_counted(values[TIME_CALLS], "call").text, human_duration(values[TIME_NS]).text,
           pauses.text, cpu.text);
  return all;
}

struct phrase event_amounts(const struct event *event, const uint64_t values[SAMPLE_VALUES]) {
  if (event == &events[EVENT_TIME]) return timed_amounts(values);
  struct phrase all = {{0}};
  for (int i = 0; i < values_of(event); i++) {
    const struct value_type *type = &event->values[i];
    struct phrase one =
        type->noun != NULL ? human_counted(values[i], type->noun) : type->format(values[i]);
    size_t used = strlen(all.text);
    snprintf(all.text + used, sizeof all.text - used, "%s%.48s", i > 0 ? ", " : "", one.text);
  }
  return all;
}

json_t *event_json(const struct event *event, const uint64_t values[SAMPLE_VALUES]) {
  json_t *object = json_object();
  for (int i = 0; i < values_of(event); i++) {
    json_object_set_new(object, event->values[i].name, json_from_count(values[i]));
  }
  return object;
}
