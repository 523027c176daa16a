#include "tools/dunlin/views/spans.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/dunlin/query/naming.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/views/stalls.h"

static json_t *name_or_null(const struct symbols *symbols, uint32_t id) {
  return id != 0 ? json_from_text(symbols->items[id].name) : json_null();
}

static json_t *describe_row(const struct profile *profile, const struct span_row *row) {
  json_t *object =
      json_pack("{so ss so sf so so so sb}", "name", name_or_null(&profile->symbols, row->name),
                "kind", frame_kind_name(profile->symbols.items[row->name].kind), "count",
                json_from_count(row->values[SPAN_COUNT]), "rate", span_row_rate(profile, row),
                "total", json_from_count(row->values[profile->query->value]), "total_values",
                event_json(&events[EVENT_SPAN], row->values), "latency",
                report_describe_latency(row->latency.count > 0 ? &row->latency : NULL),
                "max_is_exact", row->has_exact_max);
  if (row->group == 0) return object;
  json_object_set_new(object, "group", name_or_null(&profile->symbols, row->group));
  if (profile->query->grouping != BY_THREAD) {
    json_object_set_new(object, "stalls", stalls_describe(profile, row->group));
  }
  return object;
}

static json_t *describe_parts(const uint64_t parts_ns[PARTS]) {
  static const char *const keys[PARTS] = {"cpu_ns", "lock_ns", "gc_ns", "other_ns"};
  json_t *object = json_object();
  for (int i = 0; i < PARTS; i++)
    json_object_set_new(object, keys[i], json_from_count(parts_ns[i]));
  return object;
}

static json_t *describe_cause(const struct request_study *study, const struct cause *cause) {
  static const char *const kinds[CAUSE_KINDS] = {
      [CAUSE_CPU] = "cpu",     [CAUSE_LOCK] = "lock",      [CAUSE_GC] = "gc",
      [CAUSE_SLEEP] = "sleep", [CAUSE_IO] = "io",          [CAUSE_CORE] = "core",
      [CAUSE_HELD] = "held",   [CAUSE_UNKNOWN] = "unknown"};
  const struct symbols *symbols = study->spots.symbols;
  const struct spot *spot = &study->spots.items[cause->spot];
  json_t *frames = json_array();
  for (uint32_t i = 0; i < spot->count; i++) {
    if (spot->frames[i] != SKIPPED_FRAMES)
      json_array_append_new(frames, name_or_null(symbols, spot->frames[i]));
  }
  struct builder text = {0};
  cause_describe(study, cause, &text);
  json_t *object = json_pack("{ss so so so so so}", "kind", kinds[cause->kind], "text",
                             json_from_text(builder_text(&text)), "ns", json_from_count(cause->ns),
                             "method", name_or_null(symbols, spot->method), "lock",
                             name_or_null(symbols, spot->lock), "frames", frames);
  free(text.bytes);
  return object;
}

json_t *slow_name_json(const struct request_study *study, const struct slow_name *name) {
  json_t *causes = json_array();
  for (const struct cause_sum *sum = name->causes; sum < name->causes + name->count; sum++) {
    json_t *cause = describe_cause(study, &sum->cause);
    json_object_update_new(
        cause, json_pack("{so so so?}", "requests", json_from_count(sum->requests), "main_requests",
                         json_from_count(sum->main_requests), "main_mean_ns",
                         sum->main_requests > 0 ? json_from_count(sum->main_ns / sum->main_requests)
                                                : NULL));
    json_array_append_new(causes, cause);
  }
  return json_pack("{so so so so so so so}", "name", name_or_null(study->spots.symbols, name->name),
                   "threshold_ns", json_from_count(name->threshold_ns), "requests",
                   json_from_count(name->requests), "unsampled", json_from_count(name->unsampled),
                   "ns", json_from_count(name->ns), "split", describe_parts(name->parts_ns),
                   "causes", causes);
}

json_t *slow_request_json(const struct request_study *study, const struct slow_request *request) {
  const struct symbols *symbols = study->spots.symbols;
  const struct kept_span *span = &request->span;
  json_t *causes = json_array();
  for (size_t i = 0; i < request->split.count; i++) {
    json_array_append_new(causes, describe_cause(study, &request->split.causes[i]));
  }
  return json_pack(
      "{so so ss so ss so so so so so? so? sO sb so so so}", "name",
      name_or_null(symbols, request->name), "parent", name_or_null(symbols, request->parent_name),
      "jvm", run_id_spell(request->run_id).text, "id", json_from_count(span->id), "start",
      human_instant(span_start_ns(span)).text, "start_ms",
      json_from_count(span_start_ns(span) / NS_PER_MS), "ns", json_from_count(span->duration_ns),
      "thread", name_or_null(symbols, span->thread.symbol), "tid", json_from_count(span->tid),
      "trace", span->trace != NULL ? json_from_text(text_of(span->trace)) : NULL, "span_id",
      span->id_in_trace != 0 ? json_sprintf("%016" PRIx64, span->id_in_trace) : NULL, "labels",
      span->labels, "running", span->is_open, "samples", json_from_count(request->samples), "split",
      describe_parts(request->split.parts_ns), "causes", causes);
}

static void write_item(FILE *out, size_t *written, json_t *item) {
  fputs((*written)++ > 0 ? ",\n" : "\n", out);
  json_write(out, item, 0);
}

// Gives the rows that the cutoff leaves out.
static struct omitted write_rows(FILE *out, const char *key, const struct profile *profile,
                                 bool of_groups) {
  struct omitted omitted = {0};
  size_t written = 0;
  fprintf(out, ", \"%s\": [", key);
  for (size_t i = 0; i < profile->spans.count && !ferror(out); i++) {
    const struct span_row *row = &profile->spans.items[i];
    if ((row->group != 0) != of_groups) continue;
    if (span_row_reaches_cutoff(profile, row)) {
      write_item(out, &written, describe_row(profile, row));
    } else {
      omitted.rows++;
      omitted.self += row->values[profile->query->value];
    }
  }
  fputs("\n]", out);
  return omitted;
}

void spans_write_json(FILE *out, const struct report *report, const struct request_study *study) {
  const struct profile *profile = report->profile;
  json_t *head = report_describe(report);
  json_object_del(head, "omitted");
  json_object_set_new(head, "stalls", stalls_describe(profile, 0));
  fputc('{', out);
  json_write(out, head, JSON_EMBED);
  write_rows(out, "names", profile, false);
  struct omitted omitted = write_rows(out, "rows", profile, profile->query->grouping != BY_NOTHING);
  fputs(", \"omitted\": ", out);
  json_write(out, report_describe_omitted(profile->query->cutoff_percent, omitted), 0);
  fputs(", \"slow\": [", out);
  for (size_t i = 0, written = 0; i < study->name_count; i++) {
    write_item(out, &written, slow_name_json(study, &study->names[i]));
  }
  fputs("\n], \"slowest\": [", out);
  for (size_t i = 0, written = 0; i < study->slowest_count; i++) {
    write_item(out, &written, slow_request_json(study, &study->slowest[i]));
  }
  fputs("\n]}\n", out);
}
