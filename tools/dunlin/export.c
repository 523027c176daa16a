// `dunlin export`
#include <stdlib.h>
#include <unistd.h>

#include "tools/dunlin/commands.h"
#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/query/arrange.h"
#include "tools/dunlin/query/inquiry.h"
#include "tools/dunlin/query/selection.h"
#include "tools/dunlin/support/output.h"

enum { FORMAT, OUTPUT };

struct request {
  struct inquiry inquiry;
  const struct format *format;
  const char *path;
};

static struct choices format_choices;

static const struct flag flags[] = {
    [FORMAT] = {"format", format_choices.text,
                .help = "May be left out if FILE's ending tells, as .html and .jfr do"},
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

static void say_line(void *state, struct text line) {
  (void)state;
  say("%s", line.bytes);
}

static void explain(const struct profile *profile, const struct scope *scope,
                    const struct format *format) {
  if (profile->query->is_estimate) {
    say("nothing here was timed, so this is an estimate from CPU samples; time=PATTERN times "
        "calls");
  } else if (profile_was_weighed(profile)) {
    say("the interval varies, so the values are nanoseconds; --value samples gives the counts");
  } else if (profile_is_skewed(profile)) {
    say("the interval varies, so counts of samples are out of proportion; --value ns is not");
  }
  struct builder line = {0};
  profile_describe_exactness(profile, &line);
  if (line.size > 0 && !exactness_holds(&profile->exactness))
    say("the counts are %s", builder_text(&line).bytes);
  bool has_state = query_is_of_state(profile->query) || format != &collapsed_format;
  for (int i = 0; has_state && i < STATE_REMARKS; i++) {
    line.size = 0;
    profile_remark_on_state(profile, i, &line);
    if (line.size > 0) say("%s", builder_text(&line).bytes);
  }
  free(line.bytes);
  if (profile->query->event == &events[EVENT_NATIVE] &&
      profile->query->value == NATIVE_ROW_PEAK_BYTES) {
    say("each site has its own peak, so a sum of several is an upper bound");
  }
  profile_explain_if_empty(profile, scope);
}

static bool is_all_empty(const struct inquiry *inquiry) {
  for (size_t i = 0; i < inquiry->count; i++) {
    if (!profile_is_empty(&inquiry->profiles[i])) return false;
  }
  return true;
}

static bool load_stacks(struct inquiry *inquiry, const struct format *format) {
  profile_choose_event(&inquiry->recording, &inquiry->query);
  struct profile *profile = inquiry_load(inquiry, inquiry->query, NULL);
  if (profile == NULL) return false;
  if (format->has_pause_frames && query_is_exact_time(profile->query)) add_pause_frames(profile);
  struct arrangement arrangement = {.cutoff_percent = inquiry->query.cutoff_percent};
  struct omitted omitted = profile_arrange(profile, &arrangement);
  if (omitted.rows > 0) {
    say("--cutoff left out %s of the total",
        human_share(omitted.self, profile_total(profile, TREE_ROOT)).text);
  }
  return true;
}

static enum status export_from(struct request *request, const char *operand) {
  struct inquiry *inquiry = &request->inquiry;
  enum status status = settle_format(request);
  if (status == STATUS_DONE) status = inquiry_open(inquiry, operand, NULL);
  if (status != STATUS_DONE) return status;
  const struct format *format = request->format;
  status = (format->check != NULL ? format->check : check_has_stacks)(&inquiry->query);
  if (status != STATUS_DONE) return status;
  const struct event *event = inquiry->query.event;
  if ((event == &events[EVENT_COUNTER] || event == &events[EVENT_SPAN]) &&
      format == &hprof_text_format) {
    return BAD_USAGE("hprof-text has no table for %s; try --format collapsed",
                     event == &events[EVENT_SPAN] ? "spans" : "counters");
  }
  if (!(format->load != NULL ? format->load(inquiry) : load_stacks(inquiry, format))) {
    return STATUS_FAILED;
  }
  struct output output;
  if (output_open(&output, request->path) != STATUS_DONE) return STATUS_FAILED;
  if (format->is_binary && isatty(output.descriptor)) {
    output_close(&output);
    return BAD_USAGE("%s is binary and would garble the terminal; give -o FILE", format->name);
  }
  if (format->stream != NULL) {
    status = format->stream(output.stream, inquiry);
  } else {
    format->write(output.stream, inquiry);
  }
  if (query_chooses_spans(&inquiry->query)) selection_tell(&inquiry->profiles[0], say_line, NULL);
  if (status != STATUS_DONE) return output_discard(&output);
  if (format->stream != NULL) return output_close(&output);
  if (inquiry->count == 1) {
    explain(&inquiry->profiles[0], &inquiry->scope, format);
  } else if (is_all_empty(inquiry)) {
    selection_explain_emptiness(&inquiry->profiles[0]);
  }
  return output_close(&output);
}

int command_export(char **words) {
  for (const struct format *const *format = formats; *format != NULL; format++) {
    choices_add(&format_choices, (*format)->name);
  }
  struct request request = {0};
  const struct syntax syntax = {
      .command = "export",
      .operands = "DIR|FILE --format FORMAT [-o FILE] [options]",
      .about =
          "Writes a recording's stacks for other tools. Only hprof-text has a cutoff by default.",
      .examples =
          "  dunlin export rec -o profile.html\n"
          "  dunlin export rec --format collapsed | flamegraph.pl > cpu.svg\n"
          "  dunlin export rec --event alloc -o heap.pb.gz && go tool pprof -top heap.pb.gz\n"
          "  dunlin export rec --event nativemem --value live-bytes -o native.collapsed\n"
          "  dunlin export rec --event wall --slower-than p99 -o slow.collapsed\n"
          "  dunlin export rec --last 10m -o recent.jfr && jfr view hot-methods recent.jfr\n"
          "  dunlin export rec --event wall --by thread -o threads.speedscope.json\n"
          "  dunlin export rec --last 1m --format otlp -o recent.otlp\n"
          "  dunlin export rec --format hprof-text --frames 8 --cutoff 0.1%\n",
      .sets = {{"Output", flags, apply, &request},
               query_flags(&request.inquiry.query),
               span_flags(&request.inquiry.query.spans),
               scope_flags(&request.inquiry.scope)},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) status = export_from(&request, *operand);
  inquiry_release(&request.inquiry);
  return status;
}
