#include "tools/dunlin/live/target.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/options/units.h"
#include "agent/os/clock.h"
#include "tools/dunlin/live/files.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/live/jvms.h"

#define LONGEST_ANSWER (15 * SECOND)

static enum status check_rights(const struct process *process) {
  if (geteuid() != 0 && geteuid() != process->user) {
    return FAIL("process %d belongs to user %s; run this as that user or as root", process->pid,
                process_user_name(process).text);
  }
  char root[PATH_MAX];
  if (process_read_link(process, "root", root) || errno != EACCES) return STATUS_DONE;
  if (geteuid() == 0) {
    return FAIL("the system keeps even root from inspecting process %d; this needs CAP_SYS_PTRACE",
                process->pid);
  }
  if (getegid() != process->group) {
    return FAIL("process %d runs in group %u and you in %u; run this in its group or as root",
                process->pid, process->group, getegid());
  }
  return FAIL("process %d has privileges, so only root may inspect it; run this as root",
              process->pid);
}

enum status target_open(struct target *target, const char *pid) {
  *target = (struct target){.process.folder = -1};
  struct process *process = &target->process;
  uint64_t number;
  if (quantity_parse(QUANTITY_COUNT, text_of(pid), &number) != QUANTITY_OK || number == 0 ||
      number > INT_MAX) {
    return BAD_USAGE("'%.200s' is no process id; 'dunlin list' shows the JVMs", pid);
  }
  if (!process_open(process, (pid_t)number)) {
    return FAIL("there is no process %d; 'dunlin list' shows the JVMs", process->pid);
  }
  if (process->leader != process->pid) {
    return FAIL("%d is a thread of process %d; give that id instead", process->pid,
                process->leader);
  }
  return check_rights(process) == STATUS_DONE ? target_check_running(target) : STATUS_FAILED;
}

void target_close(struct target *target) {
  client_close(&target->client);
  process_close(&target->process);
}

enum status target_check_running(struct target *target) {
  struct process *process = &target->process;
  if (!process_refresh(process)) return FAIL("process %d has ended", process->pid);
  if (process->state == 't') {
    return FAIL("process %d is stopped by a debugger; let it continue first", process->pid);
  }
  if (process_is_stopped(process)) {
    return FAIL("process %d is stopped; continue it first with 'kill -CONT %d'", process->pid,
                process->pid);
  }
  return STATUS_DONE;
}

static bool keep_waiting(void *process) {
  return !interruption_is_pending() && process_refresh(process);
}

// The number may have passed to another file since its link was read, so look before opening.
static bool open_channel(struct target *target, const char *entry) {
  int found = process_open_entry(&target->process, entry, O_PATH);
  if (found < 0) return false;
  char link[sizeof CHANNEL_LINK + 1] = "";
  bool is_channel = readlink(files_path_of(found).text, link, sizeof link - 1) > 0 &&
                    strcmp(link, CHANNEL_LINK) == 0;
  process_become_user(&target->process);
  int file = is_channel ? open(files_path_of(found).text, O_RDWR | O_CLOEXEC | O_NONBLOCK) : -1;
  process_become_self();
  close(found);
  if (file < 0) return false;
  bool opened = client_open(&target->client, file);
  close(file);
  target->client.keep_waiting = keep_waiting;
  target->client.context = &target->process;
  return opened;
}

bool target_connect(struct target *target) {
  if (target->client.shared != NULL) return true;
  DIR *files = fdopendir(process_open_entry(&target->process, "fd", O_RDONLY | O_DIRECTORY));
  if (files == NULL) return false;
  bool found = false;
  for (const struct dirent *file; !found && (file = readdir(files)) != NULL;) {
    char entry[sizeof "fd/" + NAME_MAX], link[PATH_MAX];
    snprintf(entry, sizeof entry, "fd/%s", file->d_name);
    found = process_read_link(&target->process, entry, link) && strcmp(link, CHANNEL_LINK) == 0 &&
            open_channel(target, entry);
  }
  closedir(files);
  return found;
}

enum status target_require_agent(struct target *target) {
  if (target_connect(target)) return STATUS_DONE;
  struct jvm jvm;
  pid_t pid = target->process.pid;
  jvm_identify(&jvm, &target->process);
  if (target_check_running(target) != STATUS_DONE) return STATUS_FAILED;
  if (jvm.kind == JVM_NONE) {
    return FAIL("process %d (%s) is not a JVM; 'dunlin list' shows the JVMs", pid,
                process_name(&target->process).text);
  }
  return FAIL("no agent is listening in JVM %d; 'dunlin attach %d' loads one", pid, pid);
}

static enum status ask_once(struct target *target, const struct request *request,
                            struct reply *reply) {
  pid_t pid = target->process.pid;
  enum client_outcome outcome =
      client_ask(&target->client, request, clock_now() + LONGEST_ANSWER, reply);
  if (outcome == CLIENT_ANSWERED) {
    const char *error = reply_find(reply, "error");
    return error == NULL ? STATUS_DONE : FAIL("JVM %d refused, and is unchanged: %s", pid, error);
  }
  if (target_check_running(target) != STATUS_DONE) return STATUS_FAILED;
  if (outcome == CLIENT_INCOMPATIBLE) {
    return FAIL("the agent in JVM %d is newer than this command; use the one it came with", pid);
  }
  if (outcome == CLIENT_UNANSWERED && request->verb != REQUEST_STATUS) {
    return FAIL("JVM %d took the request but has not answered; see 'dunlin status %d'", pid, pid);
  }
  if (interruption_is_pending()) return FAIL("interrupted; nothing was changed");
  return FAIL(
      "the agent in JVM %d does not answer, and nothing was changed; the JVM may be frozen or in "
      "a long pause, or its disk stalled",
      pid);
}

enum status target_ask_status(struct target *target, struct reply *reply) {
  static const struct request request = {.verb = REQUEST_STATUS};
  return ask_once(target, &request, reply);
}

static enum status await_switch(struct target *target, struct reply *latest) {
  say("JVM %d is still rewriting classes; Ctrl-C stops only the waiting", target->process.pid);
  enum status status = STATUS_DONE;
  while (status == STATUS_DONE && reply_find(latest, "switching") != NULL) {
    status = interruption_sleep(250 * MILLISECOND) ? target_ask_status(target, latest)
                                                   : FAIL("no longer waiting; the change goes on");
  }
  return status;
}

enum status target_ask(struct target *target, const struct request *request, struct reply *reply) {
  static struct reply latest;
  enum status status = ask_once(target, request, reply);
  if (status == STATUS_DONE && reply_find(reply, "switching") != NULL) {
    latest = *reply;
    status = await_switch(target, &latest);
    if (request->verb == REQUEST_SET) *reply = latest;
  }
  bool is_timing = status == STATUS_DONE && strcmp(reply_text(reply, "time.enabled"), "1") == 0;
  const char *unmatched = is_timing ? reply_text(reply, "note.time.unmatched") : "";
  if (*unmatched != '\0' && strstr(request->options, "time=") != NULL)
    say("warning: %s", unmatched);
  return status;
}

enum status target_find_recording(const char *pid, char folder[PATH_MAX]) {
  struct target target;
  struct reply reply;
  enum status status = target_open(&target, pid);
  if (status == STATUS_DONE) status = target_require_agent(&target);
  if (status == STATUS_DONE) status = target_ask_status(&target, &reply);
  if (status == STATUS_DONE && !reply_is_recording(&reply)) {
    status = FAIL("JVM %s is not being recorded; 'dunlin attach %s' starts that", pid, pid);
  }
  if (status == STATUS_DONE) {
    files_path_from_here(&target.process, reply_text(&reply, "folder"), folder);
  }
  target_close(&target);
  return status;
}

bool reply_is_recording(const struct reply *reply) {
  return strcmp(reply_text(reply, "state"), "recording") == 0;
}

const char *reply_text(const struct reply *reply, const char *key) {
  const char *value = reply_find(reply, key);
  return value != NULL ? value : "";
}

const char *reply_folder(const struct reply *reply) {
  return reply_is_recording(reply) ? reply_text(reply, "folder") : NULL;
}
