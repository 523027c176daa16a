// `dunlin leaks`
#include "tools/dunlin/commands.h"
#include "tools/dunlin/leaks/study.h"
#include "tools/dunlin/leaks/text.h"
#include "tools/dunlin/query/inquiry.h"
#include "tools/dunlin/support/output.h"

enum { JSON, ALL, SWITCHES };

static const struct flag flags[] = {
    [JSON] = {"json", .help = "Write JSON, which has every site and frame"},
    [ALL] = {"all", .help = "Show every site and frame, however many there are"},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  (void)value, (void)refusal;
  return ((bool *)target)[index] = true;
}

static enum status check_selectors(const struct query *query) {
  const char *event = query->event_name;
  if (event != NULL && query->event != &events[EVENT_LIVE] &&
      query->event != &events[EVENT_NATIVE]) {
    return BAD_USAGE("%s events do not leak; --event live or --event nativemem picks the sites",
                     event);
  }
  if (query->value_name != NULL) say("--value changes nothing here: leaks are ranked by bytes");
  if (query->grouping != BY_NOTHING && query->grouping != BY_JVM) {
    say("--by changes nothing here: each run is judged by itself, over all of its threads");
  }
  return STATUS_DONE;
}

static enum status write_leaks(struct inquiry *inquiry, const bool given[SWITCHES]) {
  json_t *runs;
  enum status status = study_recording(&inquiry->recording, &inquiry->query, &runs);
  struct output output;
  output_open(&output, NULL);
  if (given[JSON] && status == STATUS_DONE) {
    json_write(output.stream, json_pack("{sO}", "jvms", runs), JSON_INDENT(2));
    fputc('\n', output.stream);
  } else {
    leaks_write_text(output.stream, runs, given[ALL]);
  }
  json_decref(runs);
  return output_close(&output) == STATUS_DONE ? status : STATUS_FAILED;
}

int command_leaks(char **words) {
  struct inquiry inquiry = {0};
  bool given[SWITCHES] = {false};
  struct flag_set site_flags = query_flags(&inquiry.query);
  site_flags.title = "Which sites";
  const struct syntax syntax = {
      .command = "leaks",
      .operands = "DIR [options]",
      .about =
          "Shows why a process grows: the heap and native sites that keep growing, and each part's "
          "share.\nThe sites need the agent's options live and nativemem.",
      .examples =
          "  dunlin run --out rec --live --nativemem -- java -jar app.jar\n"
          "  dunlin leaks rec\n"
          "  dunlin leaks rec --last 6h --event nativemem --lines\n",
      .sets = {{"Output", flags, apply, given}, site_flags, scope_flags(&inquiry.scope)},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) {
    status = check_selectors(&inquiry.query);
    inquiry.query.value_name = NULL;
    if (status == STATUS_DONE) status = inquiry_open(&inquiry, *operand, NULL);
    if (status == STATUS_DONE) status = write_leaks(&inquiry, given);
  }
  inquiry_release(&inquiry);
  return status;
}
