// `dunlin info`
#include "tools/dunlin/info/info.h"

#include "tools/dunlin/commands.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/support/output.h"

enum { JSON, ALL, SWITCHES };

static const struct flag flags[] = {
    [JSON] = {"json", .help = "Write JSON"},
    [ALL] = {"all", .help = "Show every run, note and name, however many there are"},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  (void)value, (void)refusal;
  return ((bool *)target)[index] = true;
}

// So that a script can give every command the same selectors.
static bool pass_over(void *target, int index, const char *value, struct refusal *refusal) {
  const struct flag_set *profile_flags = target;
  if (!profile_flags->apply(profile_flags->target, index, value, refusal)) return false;
  say("--%s changes nothing here: info covers every event and stack",
      profile_flags->flags[index].name);
  return true;
}

static enum status write_info(struct recording *recording, const bool given[SWITCHES]) {
  json_t *info;
  enum status status = info_collect(recording, &info);
  struct output output;
  output_open(&output, NULL);
  if (given[JSON]) {
    json_write(output.stream, json_incref(info), JSON_INDENT(2));
    fputc('\n', output.stream);
  } else {
    info_write_text(output.stream, info, given[ALL]);
  }
  json_decref(info);
  return output_close(&output) == STATUS_DONE ? status : STATUS_FAILED;
}

int command_info(char **words) {
  struct scope scope = {0};
  struct query unused = {0};
  struct flag_set profile_flags = query_flags(&unused);
  bool given[SWITCHES] = {false};
  const struct syntax syntax = {
      .command = "info",
      .operands = "DIR [options]",
      .about =
          "Shows each run in a recording: what was recorded, what it cost, what was lost and why.",
      .examples =
          "  dunlin info rec\n"
          "  dunlin info rec --json | jq '.jvms[].cost.percent'\n",
      .sets = {{"Output", flags, apply, given},
               scope_flags(&scope),
               {NULL, profile_flags.flags, pass_over, &profile_flags},
               span_flags_refused("info covers whole runs")},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) {
    struct recording recording = {0};
    status = scope_set_path(&scope, *operand);
    if (status == STATUS_DONE) status = recording_open(&recording, &scope);
    if (status == STATUS_DONE) status = write_info(&recording, given);
    recording_release(&recording);
  }
  query_release(&unused);
  scope_release(&scope);
  return status;
}
