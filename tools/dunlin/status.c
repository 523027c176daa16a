// `dunlin status`
#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/arguments.h"
#include "tools/dunlin/live/state.h"

int command_status(char **words) {
  bool json = false;
  const struct syntax syntax = {
      .command = "status",
      .operands = "PID [--json]",
      .about = "Shows what the agent in a JVM is recording, what that costs and what it has lost.",
      .examples =
          "  dunlin status 4711\n"
          "  dunlin status 4711 --json | jq .cost.percent\n",
      .sets = {json_flag(&json)},
  };
  enum status status;
  const char *pid;
  if (!arguments_parse(syntax, words, &pid, &status)) return status;
  struct target target;
  struct reply reply;
  status = target_open(&target, pid);
  if (status == STATUS_DONE) status = target_require_agent(&target);
  if (status == STATUS_DONE) status = target_ask_status(&target, &reply);
  if (status == STATUS_DONE)
    status = state_print(state_describe(&target, &reply), json, state_write);
  target_close(&target);
  return status;
}
