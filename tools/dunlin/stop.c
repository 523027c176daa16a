// `dunlin stop`
#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/arguments.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/live/state.h"

static void write_stopped(FILE *out, json_t *state) {
  int pid = (int)count_at(state, "pid");
  const char *folder = json_string_value(json_object_get(state, "folder"));
  if (folder == NULL) {
    fprintf(out, "JVM %d was not being recorded.\n", pid);
  } else {
    fprintf(out, "JVM %d is no longer being recorded.\n", pid);
    state_write_line(out, "folder", folder);
  }
}

int command_stop(char **words) {
  static const struct request request = {.verb = REQUEST_STOP};
  const struct syntax syntax = {
      .command = "stop",
      .operands = "PID",
      .about =
          "Ends the recording of a JVM, which runs on. The agent frees its timers, descriptors "
          "and\n"
          "tables, and sleeps until the next 'dunlin attach' or 'dunlin set'.",
      .examples = "  dunlin stop 4711\n",
  };
  enum status status;
  const char *pid;
  if (!arguments_parse(syntax, words, &pid, &status)) return status;
  interruption_defer();
  struct target target;
  struct reply reply;
  status = target_open(&target, pid);
  if (status == STATUS_DONE) status = target_require_agent(&target);
  if (status == STATUS_DONE) status = target_ask(&target, &request, &reply);
  if (status == STATUS_DONE) {
    status = state_print(state_describe(&target, &reply), false, write_stopped);
  }
  target_close(&target);
  return interruption_deliver(status);
}
