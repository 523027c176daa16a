// `dunlin export`
#include <unistd.h>

#include "tools/dunlin/commands.h"
#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/query/arrange.h"
#include "tools/dunlin/support/output.h"

enum { FORMAT, OUTPUT };

struct request {
  struct scope scope;
  struct query query;
  const struct format *format;
  const char *path;
};

static struct choices format_choices;

static const struct flag flags[] = {
    [FORMAT] = {"format", format_choices.text,
                .help = "May be left out for FILE.collapsed and FILE.pb.gz"},
    [OUTPUT] = {"output", "FILE", .help = "Where to write", .initial = "standard output",
                .letter = 'o'},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct request *request = target;
  if (index == OUTPUT) {
    request->path = value;
    return *value != '\0' || refuse(refusal, "", "expected a file's name");
  }
  int choice;
  if (!value_among(value, format_choices.text, &choice, refusal)) return false;
  request->format = formats[choice];
  return true;
}

static enum status settle_format(struct request *request) {
  if (request->format == NULL && request->path != NULL) {
    request->format = format_for_file(request->path);
  }
  if (request->format != NULL) return STATUS_DONE;
  return BAD_USAGE("which format? Give --format %s", format_choices.text);
}

static enum status write_export(const struct request *request, struct profile *profile) {
  struct arrangement arrangement = {.cutoff_percent = request->query.cutoff_percent};
  struct omitted omitted = profile_arrange(profile, &arrangement);
  struct output output;
  if (output_open(&output, request->path) != STATUS_DONE) return STATUS_FAILED;
  if (request->format->is_binary && isatty(output.descriptor)) {
    output_close(&output);
    return BAD_USAGE("%s is binary and would garble the terminal; give -o FILE",
                     request->format->name);
  }
  request->format->write(output.stream, profile);
  if (omitted.rows > 0) {
    say("--cutoff left out %s of the total",
        human_share(omitted.self, profile_total(profile, TREE_ROOT)).text);
  }
  if (profile_was_weighed(profile)) {
    say("the interval varies, so the values are nanoseconds; --value samples gives the counts");
  } else if (profile_is_skewed(profile)) {
    say("the interval varies, so counts of samples are out of proportion; --value ns is not");
  }
  profile_explain_if_empty(profile, &request->scope);
  return output_close(&output);
}

static enum status export_from(struct request *request, struct recording *recording) {
  profile_choose_event(recording, &request->query);
  struct profile profile;
  enum status status = profile_load(&profile, recording, &request->query, NULL);
  if (status == STATUS_DONE) status = write_export(request, &profile);
  profile_release(&profile);
  return status;
}

int command_export(char **words) {
  for (const struct format *const *format = formats; *format != NULL; format++) {
    choices_add(&format_choices, (*format)->name);
  }
  struct request request = {0};
  const struct syntax syntax = {
      .command = "export",
      .operands = "DIR --format FORMAT [-o FILE] [options]",
      .about = "Writes a recording's stacks for other tools. Nothing is left out unless you ask.",
      .examples =
          "  dunlin export rec --format collapsed | flamegraph.pl > cpu.svg\n"
          "  dunlin export rec --event alloc -o heap.pb.gz && go tool pprof -top heap.pb.gz\n",
      .sets = {{"Output", flags, apply, &request},
               query_flags(&request.query),
               scope_flags(&request.scope)},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) {
    struct recording recording = {0};
    status = scope_set_path(&request.scope, *operand);
    if (status == STATUS_DONE) status = settle_format(&request);
    if (status == STATUS_DONE) status = query_settle(&request.query, NULL);
    if (status == STATUS_DONE) status = recording_open(&recording, &request.scope);
    if (status == STATUS_DONE) status = export_from(&request, &recording);
    recording_release(&recording);
  }
  query_release(&request.query);
  scope_release(&request.scope);
  return status;
}
