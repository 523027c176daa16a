// `dunlin list`
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/arguments.h"
#include "tools/dunlin/live/files.h"
#include "tools/dunlin/live/jvms.h"
#include "tools/dunlin/live/state.h"
#include "tools/dunlin/support/printable.h"

// One JVM that hangs must not hide the others.
#define LONGEST_ANSWER SECOND

static const char *ask_agent(struct target *target, char folder[PATH_MAX]) {
  static const struct request request = {.verb = REQUEST_STATUS};
  struct reply reply;
  if (!target_connect(target)) return "absent";
  if (process_is_stopped(&target->process) ||
      client_ask(&target->client, &request, clock_now() + LONGEST_ANSWER, &reply) !=
          CLIENT_ANSWERED) {
    return "silent";
  }
  if (!reply_is_recording(&reply)) return "stopped";
  files_path_from_here(&target->process, reply_text(&reply, "folder"), folder);
  return "recording";
}

static json_t *text_or_null(const char *text) {
  return *text != '\0' ? json_from_text(text_of(text)) : json_null();
}

static void add_if_jvm(json_t *jvms, struct target *target) {
  const struct process *process = &target->process;
  if (geteuid() != 0 && geteuid() != process->user) return;
  struct jvm jvm;
  jvm_identify(&jvm, process);
  if (jvm.kind == JVM_NONE) return;
  struct launch launch;
  jvm_read_launch(&jvm, process, &launch);
  char folder[PATH_MAX] = "";
  const char *state = ask_agent(target, folder);
  json_array_append_new(jvms, json_pack("{si so so so ss so}", "pid", process->pid, "user",
                                        text_or_null(process_user_name(process).text), "java",
                                        text_or_null(jvm_version(&jvm, process).text), "command",
                                        text_or_null(launch.program), "state", state, "folder",
                                        text_or_null(folder)));
}

static void write_cell(FILE *out, json_t *jvm, const char *key, int width) {
  struct builder cell = {0};
  printable_add(&cell, text_at(jvm, key), "");
  fprintf(out, " %-*s", width, cell.size > 0 ? builder_text(&cell).bytes : "?");
  free(cell.bytes);
}

static void write_table(FILE *out, json_t *list) {
  json_t *jvms = json_object_get(list, "jvms");
  fprintf(out, "%7s %-12s %-11s %-10s %s\n", "PID", "USER", "JAVA", "AGENT", "PROGRAM");
  for (size_t i = 0; i < json_array_size(jvms); i++) {
    json_t *jvm = json_array_get(jvms, i);
    fprintf(out, "%7d", (int)count_at(jvm, "pid"));
    write_cell(out, jvm, "user", 12);
    write_cell(out, jvm, "java", 11);
    write_cell(out, jvm, "state", 10);
    write_cell(out, jvm, "command", 0);
    fputc('\n', out);
  }
}

int command_list(char **words) {
  bool json = false;
  const struct syntax syntax = {
      .command = "list",
      .operands = "[--json]",
      .about = "Shows your JVMs, or everyone's for root, and what the agent in each is doing.",
      .examples =
          "  dunlin list\n"
          "  dunlin list --json | jq '.jvms[] | select(.state == \"absent\").pid'\n",
      .sets = {json_flag(&json)},
  };
  enum status status;
  if (!arguments_parse(syntax, words, NULL, &status)) return status;
  DIR *all = opendir("/proc");
  if (all == NULL) return FAIL("cannot read /proc: %s", strerror(errno));
  json_t *jvms = json_array();
  for (const struct dirent *entry; (entry = readdir(all)) != NULL;) {
    struct target target = {0};
    if (!process_open(&target.process, (pid_t)strtol(entry->d_name, NULL, 10))) continue;
    add_if_jvm(jvms, &target);
    target_close(&target);
  }
  closedir(all);
  if (json_array_size(jvms) == 0 && !json) {
    say("%s",
        geteuid() == 0 ? "no JVM is running" : "you have no JVM running; root sees everyone's");
  }
  return state_print(json_pack("{so}", "jvms", jvms), json, write_table);
}
