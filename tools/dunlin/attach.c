// `dunlin attach`
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/attach/load.h"
#include "tools/dunlin/attach/watch.h"
#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/destination.h"
#include "tools/dunlin/live/files.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/live/state.h"
#include "tools/dunlin/run/summary.h"
#include "tools/dunlin/save.h"

struct session {
  struct settings settings;
  struct target target;
  struct reply reply;   // the latest
  char copy[PATH_MAX];  // where the time range goes afterwards; empty for nowhere
  uint64_t start_ns;
};

static struct moment moment_at(uint64_t ns) {
  return (struct moment){.kind = MOMENT_ABSOLUTE, .ns = ns};
}

static enum status summarise(const struct scope *scope) {
  struct recording recording;
  enum status status = recording_open(&recording, scope);
  if (status == STATUS_DONE) {
    char selectors[3 * sizeof(struct phrase)] = "";
    if (recording.recorded.from_ns < scope->from.ns ||
        recording.chosen_count < recording.list.count) {
      snprintf(selectors, sizeof selectors, " --jvm %s --from %s --to %s", scope->jvms.items[0],
               human_instant(scope->from.ns).text, human_instant(scope->to.ns + NS_PER_MS).text);
    }
    summary_write_runs(&recording, selectors);
  }
  recording_release(&recording);
  return status;
}

static enum status deliver(struct session *session, char *folder) {
  const char *pid = reply_text(&session->reply, "pid");
  struct scope scope = {.path = folder,
                        .from = moment_at(session->start_ns),
                        .to = moment_at((uint64_t)clock_read(CLOCK_REALTIME)),
                        .jvms = {.items = &pid, .count = 1}};
  if (session->copy[0] != '\0') {
    if (save_recording(&scope, session->copy) != STATUS_DONE) {
      return FAIL("the recording is still in %s", folder);
    }
    scope.path = session->copy;
  }
  return summarise(&scope);
}

static enum status await_and_deliver(struct session *session) {
  const struct process *process = &session->target.process;
  uint64_t duration_ns = session->settings.request.duration_ns;
  char folder[PATH_MAX];
  files_path_from_here(process, reply_text(&session->reply, "folder"), folder);
  // A container's files are out of reach once it has ended, unless they are held.
  int held = files_find(process, reply_text(&session->reply, "folder"));
  say("recording JVM %d for %s, to %s", process->pid, human_duration(duration_ns).text, folder);
  for (struct reply_fact fact = {0}; reply_next(&session->reply, &fact);) {
    bool is_note = strncmp(fact.key, "note.", strlen("note.")) == 0 && *fact.value != '\0';
    if (is_note && !pattern_matches("*.unmatched", text_of(fact.key))) say("%s", fact.value);
  }
  // The agent's time began with the end of its switch, which the command may have seen later.
  int64_t remaining_ns = strtoll(reply_text(&session->reply, "remaining_ns"), NULL, 10);
  enum status status;
  if (watch_until_expiry(&session->target, remaining_ns)) {
    if (held >= 0 && access(folder, F_OK) != 0) {
      snprintf(folder, sizeof folder, "%s", files_path_of(held).text);
    }
    status = deliver(session, folder);
  } else {
    status = FAIL("no longer waiting; the agent records to %s until the time is up", folder);
  }
  if (held >= 0) close(held);
  return status;
}

// Everything that can be refused is, before the JVM is touched.
static enum status plan(struct session *session) {
  struct target *target = &session->target;
  enum status status = load_prepare(target);
  if (status == STATUS_DONE && target_connect(target)) {
    status = target_ask_status(target, &session->reply);
  }
  if (status != STATUS_DONE) return status;
  bool is_timed = session->settings.request.duration_ns != 0;
  status = destination_settle(&session->settings, &target->process, reply_folder(&session->reply),
                              is_timed ? session->copy : NULL);
  if (status != STATUS_DONE || session->copy[0] == '\0') return status;
  return save_check_destination(session->copy);
}

static enum status attach(struct session *session) {
  struct target *target = &session->target;
  enum status status = plan(session);
  if (status == STATUS_DONE) status = load_agent(target);
  if (status != STATUS_DONE) return status;
  session->start_ns = (uint64_t)clock_read(CLOCK_REALTIME);
  status = target_ask(target, &session->settings.request, &session->reply);
  if (status != STATUS_DONE) return status;
  if (session->settings.request.duration_ns != 0) return await_and_deliver(session);
  json_t *state = state_describe(target, &session->reply);
  state_warn_of_failures(state, &session->settings.options);
  status = state_print(state, false, state_write);
  say("'dunlin top %d' shows it live, and 'dunlin stop %d' ends it", target->process.pid,
      target->process.pid);
  return status;
}

int command_attach(char **words) {
  struct session session = {.settings.request.verb = REQUEST_SET};
  const struct syntax syntax = {
      .command = "attach",
      .operands = "PID [options] [--duration DURATION]",
      .about =
          "Profiles a running JVM until 'dunlin stop'. With a duration, waits and then writes a\n"
          "summary to standard error. A recording that was running carries on, and --out then\n"
          "gets a copy of that time.",
      .examples =
          "  dunlin attach 4711 --duration 30s\n"
          "  dunlin attach 4711 --out rec --cpu 1ms --alloc off\n",
      .sets = {duration_flag(&session.settings), settings_flags(&session.settings)},
  };
  enum status status;
  const char *pid;
  if (!arguments_parse(syntax, words, &pid, &status)) return status;
  interruption_defer();
  status = target_open(&session.target, pid);
  if (status == STATUS_DONE) status = attach(&session);
  target_close(&session.target);
  return interruption_deliver(status);
}
