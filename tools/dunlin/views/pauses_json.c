#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/views/pauses.h"

struct writer {
  FILE *out;
  const struct profile *profile;
  uint64_t written, omitted, omitted_ns;
  json_t *ends;
};

static void add_allocations(json_t *object, const struct writer *writer,
                            const struct pause_row *row) {
  json_t *sites = json_array();
  for (const struct pause_site *site = row->sites; site < row->sites + row->site_count; site++) {
    json_array_append_new(
        sites,
        json_pack("{so so so so}", "class", json_from_text(site->allocated_class), "creator",
                  site->creator.size > 0 ? json_from_text(site->creator) : json_null(), "bytes",
                  json_from_count(site->bytes), "objects", json_from_count(site->objects)));
  }
  bool is_known = pauses_have_allocations(writer->profile);
  json_object_update_new(
      object,
      json_pack("{so? so? sb sb so}", "bytes", is_known ? json_from_count(row->bytes) : NULL,
                "objects", is_known ? json_from_count(row->objects) : NULL, "exact",
                exactness_holds(&writer->profile->exactness) && !row->is_partial, "partial",
                row->is_partial, "sites", sites));
}

static void write_row(void *state, const struct pause_row *row) {
  struct writer *writer = state;
  const struct gc_pause *pause = &row->pause;
  if (pause->count > 0 && !pause_reaches_cutoff(writer->profile, pause)) {
    writer->omitted++;
    writer->omitted_ns += pause->ns;
    return;
  }
  json_t *object = json_pack("{ss ss so}", "jvm", run_id_spell(pause->run_id).text, "time",
                             human_instant(pause->time_ns).text, "time_ms",
                             json_from_count(pause->time_ns / NS_PER_MS));
  if (pause->count > 0) {
    json_object_update_new(
        object, json_pack("{so so so}", "number", json_from_count(pause->number), "pauses",
                          json_from_count(pause->count), "ns", json_from_count(pause->ns)));
  }
  add_allocations(object, writer, row);
  if (pause->count == 0) {
    json_array_append_new(writer->ends, object);
    return;
  }
  fputs(writer->written++ > 0 ? ",\n" : "\n", writer->out);
  json_write(writer->out, object, 0);
}

enum status pauses_write_json(FILE *out, const struct report *report, struct recording *recording,
                              const bool *plan) {
  const struct profile *profile = report->profile;
  struct latency lengths = pause_lengths(profile);
  json_t *head = report_describe(report);
  json_object_del(head, "omitted");
  exactness_add_to_json(&profile->exactness, head);
  json_object_set_new(head, "lengths",
                      report_describe_latency(lengths.count > 0 ? &lengths : NULL));
  fputc('{', out);
  json_write(out, head, JSON_EMBED);
  fputs(", \"rows\": [", out);
  struct writer writer = {out, profile, .ends = json_array()};
  enum status status = pause_list_visit(recording, plan, profile->query, write_row, &writer);
  fputs("\n], ", out);
  json_write(out,
             json_pack("{so s{sf so si so}}", "after_last_pause", writer.ends, "omitted",
                       "cutoff_percent", profile->query->cutoff_percent, "rows",
                       json_from_count(writer.omitted), "groups", 0, "value",
                       json_from_count(profile->query->value == GC_NS ? writer.omitted_ns
                                                                      : writer.omitted)),
             JSON_EMBED);
  fputs("}\n", out);
  return status;
}
