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
                .missing = "cpu samples",
                .has_spans = true,
                .has_interval = true,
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
                .exact_property = "alloc.exact",
                .missing = "alloc samples",
                .has_spans = true,
                .has_interval = true,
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
                .missing = "timed calls",
                .pprof_period_type = "wall",
                .measure = TIME_NS,
                .values = {{"ns", "Time", NULL, human_duration, "wall", "nanoseconds"},
                           {"calls", "Calls", "call", human_count, "calls", "count"},
                           {"cpu-ns", "CPU", NULL, human_duration, "cpu", "nanoseconds"},
                           {"gc-ns", "GC", NULL, human_duration, "gc", "nanoseconds"},
                           {"probe-ns", "Probes", NULL, human_duration, "probes", "nanoseconds"}},
            },
        [EVENT_LIVE] =
            {
                .name = "live",
                .title = "Live heap",
                .default_view = "sites",
                .interval_property = "live.interval_bytes",
                .note_property = "note.live",
                .missing = "live objects",
                .has_interval = true,
                .levels = &events[EVENT_LIVE],
                .pprof_period_type = "space",
                .values = {{"bytes", "Bytes", NULL, human_bytes, "inuse_space", "bytes"},
                           {"objects", "Objects", "object", human_count, "inuse_objects", "count"},
                           {"survived-bytes", "Survived", NULL, human_bytes, "survived_space",
                            "bytes"}},
            },
        [EVENT_NATIVE] =
            {
                .name = "nativemem",
                .title = "Native memory",
                .default_view = "sites",
                .interval_property = "nativemem.interval_bytes",
                .note_property = "note.nativemem",
                .exact_property = "nativemem.exact",
                .missing = "native allocations",
                .has_spans = true,
                .has_interval = true,
                .levels = &events[EVENT_NATIVE_LIVE],
                .minor_values = 1 << NATIVE_ROW_LIVE_BLOCKS | 1 << NATIVE_ROW_RESIDENT_BYTES,
                .pprof_period_type = "space",
                .values = {{"bytes", "Bytes", NULL, human_bytes, "alloc_space", "bytes"},
                           {"calls", "Calls", "call", human_count, "alloc_objects", "count"},
                           {"live-bytes", "Live", NULL, human_bytes, "inuse_space", "bytes"},
                           {"live-blocks", "Blocks", "block", human_count, "inuse_objects",
                            "count"},
                           {"peak-bytes", "Peak", NULL, human_bytes, "peak_space", "bytes"},
                           {"resident-bytes", "Resident", NULL, human_bytes, "resident_space",
                            "bytes"}},
            },
        [EVENT_NATIVE_LIVE] = {.interval_property = "nativemem.interval_bytes"},
        [EVENT_GC] =
            {
                .name = "gc",
                .title = "GC pauses",
                .interval_property = "gc.enabled",
                .note_property = "note.gc",
                .missing = "GC pauses",
                .pprof_period_type = "pauses",
                .values = {{"ns", "Time", NULL, human_duration, "paused", "nanoseconds"},
                           {"pauses", "Pauses", "pause", human_count, "pauses", "count"}},
            },
        [EVENT_COUNTER] =
            {
                .name = "counters",
                .title = "Counters",
                .default_view = "tree",
                .interval_property = "counters.enabled",
                .note_property = "note.counters",
                .missing = "counts of VM events",
                .pprof_period_type = "events",
                .values = {{"count", "Count", "event", human_count, "events", "count"}},
            },
        [EVENT_FOOTPRINT] = {.interval_property = "footprint.enabled"},
        [EVENT_WALL] =
            {
                .name = "wall",
                .title = "Wall time",
                .default_view = "flat",
                .interval_property = "wall.interval_ns",
                .note_property = "note.wall",
                .missing = "wall-clock samples",
                .has_spans = true,
                .has_interval = true,
                .minor_values = 1 << WALL_ROW_RUNNING | 1 << WALL_ROW_SLEEPING |
                                1 << WALL_ROW_BLOCKED | 1 << WALL_ROW_IN_IO,
                .pprof_period_type = "wall",
                .measure = WALL_NS,
                .values =
                    {{"samples", "Samples", "sample", human_count, "samples", "count"},
                     {"ns", "Time", NULL, human_duration, "wall", "nanoseconds"},
                     {"running-ns", "Running", NULL, human_duration, "running", "nanoseconds"},
                     {"sleeping-ns", "Sleeping", NULL, human_duration, "sleeping", "nanoseconds"},
                     {"blocked-ns", "Blocked", NULL, human_duration, "blocked", "nanoseconds"},
                     {"io-ns", "In I/O", NULL, human_duration, "io", "nanoseconds"}},
            },
        [EVENT_LOCK] =
            {
                .name = "lock",
                .title = "Lock waits",
                .default_view = "sites",
                .interval_property = "lock.enabled",
                .note_property = "note.lock",
                .missing = "lock waits",
                .has_spans = true,
                .pprof_period_type = "contentions",
                .measure = LOCK_NS,
                .values = {{"ns", "Time", NULL, human_duration, "delay", "nanoseconds"},
                           {"count", "Waits", "wait", human_count, "contentions", "count"}},
            },
        [EVENT_SPAN] =
            {
                .name = "span",
                .title = "Spans",
                .interval_property = "span.enabled",
                .note_property = "note.span",
                .missing = "spans",
                .has_spans = true,
                .pprof_period_type = "spans",
                .measure = SPAN_NS,
                .values = {{"count", "Count", "span", human_count, "spans", "count"},
                           {"ns", "Time", NULL, human_duration, "latency", "nanoseconds"}},
            },
        [EVENT_STALL] =
            {
                .name = "stalls",
                .title = "Stalls",
                .interval_property = "stalls.enabled",
                .note_property = "note.stalls",
                .missing = "record of stalls",
                .pprof_period_type = "safepoints",
                .values = {{"safepoint-ns", "Safepoints", NULL, human_duration, "safepoint",
                            "nanoseconds"},
                           {"safepoints", "Count", "safepoint", human_count, "safepoints", "count"},
                           {"run-queue-ns", "Run queue", NULL, human_duration, "run_queue",
                            "nanoseconds"},
                           {"throttled-ns", "Throttled", NULL, human_duration, "throttled",
                            "nanoseconds"},
                           {"throttlings", "Count", "throttling", human_count, "throttlings",
                            "count"}},
            },
};

const struct event *const named_events[] = {
    &events[EVENT_CPU],    &events[EVENT_ALLOC],   &events[EVENT_TIME],  &events[EVENT_LIVE],
    &events[EVENT_NATIVE], &events[EVENT_COUNTER], &events[EVENT_GC],    &events[EVENT_WALL],
    &events[EVENT_LOCK],   &events[EVENT_SPAN],    &events[EVENT_STALL], NULL};

static struct phrase timed_amounts(const uint64_t values[ROW_VALUES]) {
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

static struct phrase live_amounts(const uint64_t values[ROW_VALUES]) {
  struct phrase all;
  snprintf(all.text, sizeof all.text, "%.16s, %.40s; %.16s has survived a collection",
           human_bytes(values[LIVE_BYTES]).text, human_counted(values[LIVE_OBJECTS], "object").text,
           human_bytes(values[LIVE_SURVIVED_BYTES]).text);
  return all;
}

static struct phrase native_amounts(const uint64_t values[ROW_VALUES]) {
  struct phrase all;
  snprintf(all.text, sizeof all.text, "%.16s in %.36s; %.16s live in %.36s",
           human_bytes(values[NATIVE_BYTES]).text, human_counted(values[NATIVE_CALLS], "call").text,
           human_bytes(values[NATIVE_ROW_LIVE_BYTES]).text,
           human_counted(values[NATIVE_ROW_LIVE_BLOCKS], "block").text);
  return all;
}

static struct phrase pause_amounts(const uint64_t values[ROW_VALUES]) {
  struct phrase all;
  snprintf(all.text, sizeof all.text, "%.40s, %.16s",
           human_counted(values[GC_PAUSES], "pause").text, human_duration(values[GC_NS]).text);
  return all;
}

static struct phrase stall_amounts(const uint64_t values[ROW_VALUES]) {
  struct phrase all;
  snprintf(all.text, sizeof all.text, "%.12s in %.32s, %.12s waiting for a core, %.12s throttled",
           human_duration(values[STALL_SAFEPOINT_NS]).text,
           human_counted(values[STALL_SAFEPOINTS], "safepoint").text,
           human_duration(values[STALL_RUN_QUEUE_NS]).text,
           human_duration(values[STALL_THROTTLED_NS]).text);
  return all;
}

const char *wall_state_name(enum wall_row_value value) {
  static const char *const names[] = {"running", "sleeping", "blocked", "in I/O"};
  return names[value - WALL_ROW_RUNNING];
}

struct phrase wall_states(const uint64_t values[ROW_VALUES]) {
  struct phrase all = {""};
  for (int i = WALL_ROW_RUNNING; i <= WALL_ROW_IN_IO; i++) {
    if (values[i] == 0) continue;
    size_t used = strlen(all.text);
    snprintf(all.text + used, sizeof all.text - used, "%s%s %.12s (%.6s)", used > 0 ? ", " : "",
             wall_state_name(i), human_duration(values[i]).text,
             human_share(values[i], values[WALL_NS]).text);
  }
  return all;
}

struct phrase event_amounts(const struct event *event, const uint64_t values[ROW_VALUES]) {
  if (event == &events[EVENT_TIME]) return timed_amounts(values);
  if (event == &events[EVENT_LIVE]) return live_amounts(values);
  if (event == &events[EVENT_NATIVE]) return native_amounts(values);
  if (event == &events[EVENT_GC]) return pause_amounts(values);
  if (event == &events[EVENT_STALL]) return stall_amounts(values);
  return event_first_amounts(event, values, values_of(event));
}

struct phrase event_first_amounts(const struct event *event, const uint64_t values[ROW_VALUES],
                                  int count) {
  struct phrase all = {{0}};
  for (int i = 0; i < count; i++) {
    if (event->minor_values & 1U << i) continue;
    const struct value_type *type = &event->values[i];
    struct phrase one =
        type->noun != NULL ? human_counted(values[i], type->noun) : type->format(values[i]);
    size_t used = strlen(all.text);
    snprintf(all.text + used, sizeof all.text - used, "%s%.48s", i > 0 ? ", " : "", one.text);
  }
  return all;
}

json_t *event_json(const struct event *event, const uint64_t values[ROW_VALUES]) {
  json_t *object = json_object();
  for (int i = 0; i < values_of(event); i++) {
    json_object_set_new(object, event->values[i].name, json_from_count(values[i]));
  }
  return object;
}

void event_from_json(const struct event *event, const json_t *object, uint64_t values[ROW_VALUES]) {
  for (int i = 0; i < ROW_VALUES; i++) {
    values[i] = i < values_of(event) ? count_at(object, event->values[i].name) : 0;
  }
}
