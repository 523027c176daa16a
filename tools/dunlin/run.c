// `dunlin run`
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include "agent/options/table.h"
#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/arguments.h"
#include "tools/dunlin/run/child.h"
#include "tools/dunlin/run/injection.h"
#include "tools/dunlin/run/summary.h"
#include "tools/dunlin/support/flags.h"
#include "tools/dunlin/support/memory.h"

struct wishes {
  struct options options;
  char list[8 * PATH_MAX];  // what the user gave, for the agent
  char folder[PATH_MAX];
  char label[32];  // tells our JVMs from any others that write to the folder
};

static bool pass_on(struct wishes *wishes, const char *name, const char *value,
                    struct refusal *refusal) {
  return options_append(wishes->list, sizeof wishes->list, name, value) ||
         refuse(refusal, "", "the options are too long in all");
}

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct wishes *wishes = target;
  const struct option_row *row = &option_rows[index];
  if (!option_set(&wishes->options, row, value, refusal)) return false;
  return strcmp(row->name, "out") == 0 ||
         pass_on(wishes, row->name, value != NULL ? value : "on", refusal);
}

// Every JVM gets the same absolute folder, whatever its pid and working directory.
static enum status complete_options(struct wishes *wishes) {
  if (!options_folder(&wishes->options, wishes->folder)) {
    return FAIL(
        "cannot make the recording's path absolute: it is too long, or this folder is gone");
  }
  uint32_t token;
  if (getrandom(&token, sizeof token, 0) < 0) return FAIL("no random numbers: %s", strerror(errno));
  snprintf(wishes->label, sizeof wishes->label, "dunlin.run:%08" PRIx32, token);

  struct builder out = {0};
  out_pattern_add(&out, wishes->folder);
  struct refusal refusal;
  bool fits = pass_on(wishes, "out", builder_text(&out).bytes, &refusal) &&
              pass_on(wishes, "label", wishes->label, &refusal);
  free(out.bytes);
  if (!fits) return BAD_USAGE("%s", refusal.reason);
  char error[OPTIONS_MAX_ERROR];
  return options_parse(&wishes->options, wishes->list, error) ? STATUS_DONE
                                                              : BAD_USAGE("%s", error);
}

static int profile_command(struct wishes *wishes, char **command) {
  enum status status = check_is_command(command[0]);
  if (status == STATUS_DONE) status = complete_options(wishes);
  if (status == STATUS_DONE) status = inject_agent(wishes->list);
  if (status != STATUS_DONE) return status;
  int wait_status;
  if (child_run(command, &wait_status)) summary_write(wishes->folder, wishes->label);
  return child_imitate(wait_status);
}

int command_run(char **words) {
  struct wishes wishes = {0};
  options_set_defaults(&wishes.options);
  struct flag *flags = flags_from_options();
  const struct syntax syntax = {
      .command = "run",
      .operands = "[options] -- COMMAND...",
      .about =
          "Runs a command and profiles every JVM that it starts, into one folder. Passes on "
          "signals\n"
          "and the exit status, and then writes a summary to standard error.",
      .examples =
          "  dunlin run -- java -jar app.jar\n"
          "  dunlin run --out rec --cpu 1ms --alloc off -- mvn test\n"
          "\nThe agent takes the same options: java -agentpath:libdunlin.so=out=rec,cpu=1ms ...\n",
      .takes_command = true,
      .sets = {{"Options", flags, apply, &wishes}},
  };
  enum status status;
  char **command = flags_parse(&syntax, words, &status);
  free(flags);
  return command != NULL ? profile_command(&wishes, command) : (int)status;
}
