#include "tools/dunlin/views/spans.h"

#include <stdlib.h>

#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/query/selection.h"
#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/cell.h"

enum { MOST_NAMES = 5, MOST_CAUSES = 12, MOST_CAUSES_OF_ONE = 3, COUNT_WIDTH = 8, INDENT = 11 };
static const double LEAST_PERCENT = 1, LEAST_PERCENT_OF_ONE = 5;

static const char *const part_names[PARTS] = {"CPU", "lock wait", "GC pause", "other waiting"};

static void write_cause(FILE *out, const struct request_study *study, const struct cause *cause) {
  struct builder line = {0};
  cause_describe(study, cause, &line);
  cause_add_stack(study, cause, &line);
  printable_write(out, builder_text(&line));
  fputc('\n', out);
  free(line.bytes);
}

static void write_slow_heading(FILE *out, const struct profile *profile,
                               const struct slow_name *name) {
  const struct span_selectors *selectors = &profile->query->spans;
  fprintf(out, "\nWhere the time went in %s of ",
          human_counted(name->requests, "kept request").text);
  printable_write(out, profile->symbols.items[name->name].name);
  if (selectors->has_threshold)
    fprintf(out, " slower than %s", selection_threshold(selectors).text);
  fputc('\n', out);
  for (int i = 0; i < PARTS; i++) {
    fprintf(out, "%s%s %s", i > 0 ? ", " : "", part_names[i],
            human_share(name->parts_ns[i], name->ns).text);
  }
  if (name->unsampled > 0) fprintf(out, "; %s had no samples", human_count(name->unsampled).text);
  fputc('\n', out);
}

// However small its share, a cause stays if it is the main one of some request.
static void write_slow_name(FILE *out, const struct profile *profile,
                            const struct request_study *study, const struct slow_name *name) {
  const struct query *query = profile->query;
  write_slow_heading(out, profile, name);
  cell_write(out, SHARE_WIDTH, "Share");
  cell_write(out, DURATION_WIDTH, "Time");
  cell_write(out, COUNT_WIDTH, "Main in");
  cell_write(out, DURATION_WIDTH, "Each");
  fputs("Cause\n", out);
  size_t shown = 0;
  uint64_t omitted_ns = 0;
  for (const struct cause_sum *sum = name->causes; sum < name->causes + name->count; sum++) {
    double percent = percent_of(sum->cause.ns, name->ns);
    bool stays = query->has_cutoff
                     ? percent >= query->cutoff_percent
                     : shown < MOST_CAUSES && (percent >= LEAST_PERCENT || sum->main_requests > 0);
    if (!stays) {
      omitted_ns += sum->cause.ns;
      continue;
    }
    shown++;
    bool is_main = sum->main_requests > 0;
    cell_write(out, SHARE_WIDTH, human_share(sum->cause.ns, name->ns).text);
    cell_write(out, DURATION_WIDTH, human_duration(sum->cause.ns).text);
    cell_write(out, COUNT_WIDTH, is_main ? human_count(sum->main_requests).text : "-");
    cell_write(out, DURATION_WIDTH,
               is_main ? human_duration(sum->main_ns / sum->main_requests).text : "-");
    write_cause(out, study, &sum->cause);
  }
  if (shown == name->count) return;
  cell_write(out, SHARE_WIDTH, human_share(omitted_ns, name->ns).text);
  cell_write(out, DURATION_WIDTH, human_duration(omitted_ns).text);
  fprintf(out, "%*s%s, which --cutoff 0 shows\n", COUNT_WIDTH + DURATION_WIDTH + 2 * CELL_GAP, "",
          human_counted(name->count - shown, "smaller cause").text);
}

static void write_tags(FILE *out, const struct kept_span *span) {
  if (span->trace == NULL && json_object_size(span->labels) == 0) return;
  fprintf(out, "%*s", INDENT, "");
  const char *separator = "";
  if (span->trace != NULL) {
    fputs("trace ", out);
    printable_write(out, text_of(span->trace));
    separator = ", ";
  }
  const char *key;
  size_t size;
  json_t *value;
  json_object_keylen_foreach(span->labels, key, size, value) {
    fputs(separator, out);
    printable_write(out, (struct text){key, size});
    fputc(':', out);
    printable_write(out, json_to_text(value));
    separator = ", ";
  }
  fputc('\n', out);
}

static void write_identity(FILE *out, const struct profile *profile,
                           const struct slow_request *request) {
  const struct symbol *symbols = profile->symbols.items;
  const struct kept_span *span = &request->span;
  fputc('\n', out);
  cell_write(out, INDENT - CELL_GAP, human_duration(span->duration_ns).text);
  printable_write(out, symbols[request->name].name);
  if (request->parent_name != 0) {
    fputs(" in ", out);
    printable_write(out, symbols[request->parent_name].name);
  }
  fprintf(out, ", from %s on ", human_time_of_day(span_start_ns(span), profile->range.to_ns).text);
  printable_write(out, symbols[span->thread.symbol].name);
  if (json_object_size(profile->runs) > 1) {
    fprintf(out, " of run %.*s", SHORT_RUN_ID, run_id_spell(request->run_id).text);
  }
  fputs(span->is_open ? ", still running\n" : "\n", out);
}

static void write_request(FILE *out, const struct profile *profile,
                          const struct request_study *study, const struct slow_request *request) {
  const struct split *split = &request->split;
  write_identity(out, profile, request);
  write_tags(out, &request->span);
  fprintf(out, "%*s", INDENT, "");
  for (int i = 0; i < PARTS; i++) {
    fprintf(out, "%s%s %s", i > 0 ? ", " : "", part_names[i],
            split->parts_ns[i] > 0 ? human_duration(split->parts_ns[i]).text : "0");
  }
  fputs(request->samples == 0 ? "; it had no samples\n" : "\n", out);
  for (size_t i = 0; i < split->count && i < MOST_CAUSES_OF_ONE && request->samples > 0; i++) {
    const struct cause *cause = &split->causes[i];
    if (i > 0 && percent_of(cause->ns, request->span.duration_ns) < LEAST_PERCENT_OF_ONE) break;
    cell_write(out, INDENT + DURATION_WIDTH, human_duration(cause->ns).text);
    write_cause(out, study, cause);
  }
}

void requests_write_text(FILE *out, const struct profile *profile,
                         const struct request_study *study) {
  size_t most_names = profile->query->has_cutoff ? study->name_count : MOST_NAMES;
  for (size_t i = 0; i < study->name_count && i < most_names; i++) {
    write_slow_name(out, profile, study, &study->names[i]);
  }
  if (study->name_count > most_names) {
    fprintf(out, "\nNot shown: the causes for %s. --span chooses one.\n",
            human_counted(study->name_count - most_names, "more name").text);
  }
  if (study->slowest_count > 0) fputs("\nThe slowest requests\n", out);
  for (size_t i = 0; i < study->slowest_count && !ferror(out); i++) {
    write_request(out, profile, study, &study->slowest[i]);
  }
  if (study->name_count + study->slowest_count == 0) return;
  fputs(
      "\nMain in: the requests whose longest cause it is. Each: its mean time in those.\n"
      "GC pauses and recorded lock waits are exact, and the rest is estimated from samples.\n",
      out);
  fputs(study->has_wall
            ? "--event wall --slower-than p99 --view tree shows the whole stacks.\n"
            : "The agent option wall=10ms, or preset=latency, records where requests wait.\n",
        out);
}
