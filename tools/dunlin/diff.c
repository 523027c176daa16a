// `dunlin diff`
#include <fnmatch.h>
#include <stdlib.h>

#include "tools/dunlin/commands.h"
#include "tools/dunlin/compare/graphs.h"
#include "tools/dunlin/compare/writers.h"
#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/support/output.h"

enum { PER, FAIL_ABOVE, JSON, FORMAT, OUTPUT };
enum graph { GRAPH_HTML, GRAPH_COLLAPSED, NO_GRAPH };

struct request {
  struct sides sides;
  bool has_limit;
  double limit_percent;
  bool json;
  enum graph graph;
  const char *path;
};

static const struct flag flags[] = {
    [PER] = {"per", "time|request|share|run",
             .help = "What amounts are divided by; run leaves them as they are",
             .initial = "time; share for collapsed files; run for live memory"},
    [FAIL_ABOVE] =
        {"fail-above", "PERCENT",
         .help = "Exit with 1 if the total or a method grew by over this share of A's total"},
    [JSON] = {"json", .help = "Write JSON, which has every row unless --cutoff is given"},
    [FORMAT] = {"format", "html|collapsed",
                .help = "A differential flame graph; implied by FILE.html and FILE.collapsed"},
    [OUTPUT] = {"output", "FILE", .help = "Where to write the graph, or else the table",
                .initial = "standard output", .letter = 'o'},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct request *request = target;
  if (index == JSON) return request->json = true;
  if (index == FAIL_ABOVE) {
    request->has_limit = true;
    return percent_parse(value, 100000, &request->limit_percent, refusal);
  }
  if (index == OUTPUT) {
    request->path = strcmp(value, "-") != 0 ? value : NULL;
    return *value != '\0' || refuse(refusal, "", "expected a file's name");
  }
  int choice;
  if (!value_among(value, flags[index].argument, &choice, refusal)) return false;
  if (index == PER) request->sides.per = choice;
  if (index == FORMAT) request->graph = choice;
  return true;
}

static enum status settle_output(struct request *request) {
  if (request->graph == NO_GRAPH && request->path != NULL) {
    const struct format *format = format_for_file(request->path);
    if (format != NULL && !value_among(format->name, flags[FORMAT].argument, (int *)&request->graph,
                                       &(struct refusal){0})) {
      return BAD_USAGE("a comparison cannot be written as %s; try FILE.html or FILE.collapsed",
                       format->name);
    }
    request->json |= fnmatch("*.json", request->path, 0) == 0;
  }
  if (request->graph != NO_GRAPH && request->json && request->path == NULL) {
    return BAD_USAGE("--json and --format both need standard output; give -o FILE for the graph");
  }
  return STATUS_DONE;
}

// A graph in a file leaves standard output to the table.
static enum status write_all(const struct request *request, struct comparison *comparison,
                             const struct gate *gate) {
  struct output output;
  if (request->graph != NO_GRAPH) {
    if (output_open(&output, request->path) != STATUS_DONE) return STATUS_FAILED;
    if (request->graph == GRAPH_HTML) comparison_write_page(output.stream, comparison);
    if (request->graph == GRAPH_COLLAPSED) comparison_write_collapsed(output.stream, comparison);
    enum status status = output_close(&output);
    if (status != STATUS_DONE || request->path == NULL) return status;
  }
  if (output_open(&output, request->graph == NO_GRAPH ? request->path : NULL) != STATUS_DONE) {
    return STATUS_FAILED;
  }
  if (request->json) {
    comparison_write_json(output.stream, comparison, gate);
  } else {
    comparison_write_text(output.stream, comparison);
  }
  return output_close(&output);
}

static enum status compare(struct request *request) {
  enum status status = settle_output(request);
  if (status == STATUS_DONE) status = sides_load(&request->sides);
  if (status != STATUS_DONE) return status;
  if (request->graph != NO_GRAPH && sides_are_spans(&request->sides)) {
    return BAD_USAGE("spans have no stacks to draw; try --event wall with --span");
  }
  struct comparison comparison = comparison_create(&request->sides);
  struct gate gate = gate_judge(&comparison, request->limit_percent);
  status = write_all(request, &comparison, request->has_limit ? &gate : NULL);
  if (request->has_limit && gate_tell(&gate, &comparison) != STATUS_DONE) status = STATUS_FAILED;
  free(gate.excesses);
  comparison_release(&comparison);
  return status;
}

int command_diff(char **words) {
  struct request request = {.sides.per = PER_DEFAULT, .graph = NO_GRAPH};
  char *second = NULL;
  const struct syntax syntax = {
      .command = "diff",
      .operands = "DIR|FILE DIR|FILE [options]",
      .about =
          "Shows what grew and shrank from the first recording, A, to the second, B, and what is "
          "only\n"
          "sampling noise. Either may be a range, as DIR@FROM..TO, or a file of collapsed stacks.",
      .examples =
          "  dunlin diff before after\n"
          "  dunlin diff rec@03:00..03:10 rec@03:10..03:20 -o diff.html\n"
          "  dunlin diff before after --event alloc --per request --span Api.handle\n"
          "  dunlin diff before after --event span         the percentiles of requests\n"
          "  dunlin diff base new --per run --fail-above 5%\n"
          "  dunlin diff a.collapsed b.collapsed --format collapsed | flamegraph.pl > diff.svg\n",
      .second = &second,
      .sets = {{"Comparison", flags, apply, &request},
               query_flags(&request.sides.query),
               span_flags(&request.sides.query.spans),
               scope_flags(&request.sides.scope)},
  };
  enum status status;
  char **first = flags_parse(&syntax, words, &status);
  if (first != NULL) {
    request.sides.each[SIDE_A].operand = *first;
    request.sides.each[SIDE_B].operand = second;
    status = compare(&request);
  }
  sides_release(&request.sides);
  return status;
}
