// `dunlin set`
#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/destination.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/live/state.h"

static enum status change(struct target *target, struct settings *settings) {
  struct reply reply;
  enum status status = target_require_agent(target);
  if (status == STATUS_DONE) status = target_ask_status(target, &reply);
  if (status != STATUS_DONE) return status;
  status = destination_settle(settings, &target->process, reply_folder(&reply), NULL);
  if (status == STATUS_DONE) status = target_ask(target, &settings->request, &reply);
  if (status != STATUS_DONE) return status;
  json_t *state = state_describe(target, &reply);
  state_warn_of_failures(state, &settings->options);
  return state_print(state, false, state_write);
}

int command_set(char **words) {
  struct settings settings = {.request.verb = REQUEST_SET};
  const struct syntax syntax = {
      .command = "set",
      .operands = "PID [options] [--duration DURATION]",
      .about =
          "Changes the options of the agent in a JVM, and leaves the others as they are. Every\n"
          "source, --clock, --preset and --budget change with no gap; any other option starts a\n"
          "new run at once. Patterns for --time or --span replace those in force, unless they\n"
          "only exclude. The command returns once the probes are in or out, and a duration\n"
          "counts from then.",
      .examples =
          "  dunlin set 4711 --cpu 1ms --duration 5m\n"
          "  dunlin set 4711 --time 'com.shop.*' --time '!*.get*' --duration 1m\n"
          "  dunlin set 4711 --time off\n"
          "  dunlin set 4711 --preset latency --span com.shop.Api.handle\n"
          "  dunlin set 4711 --alloc off --budget 1%\n",
      .sets = {duration_flag(&settings), settings_flags(&settings)},
  };
  enum status status;
  const char *pid;
  if (!arguments_parse(syntax, words, &pid, &status)) return status;
  interruption_defer();
  struct target target;
  status = target_open(&target, pid);
  if (status == STATUS_DONE) status = change(&target, &settings);
  target_close(&target);
  return interruption_deliver(status);
}
