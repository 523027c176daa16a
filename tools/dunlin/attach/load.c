#include "tools/dunlin/attach/load.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/options/words.h"
#include "agent/os/clock.h"
#include "tools/dunlin/attach/answer.h"
#include "tools/dunlin/attach/libraries.h"
#include "tools/dunlin/attach/listener.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/run/injection.h"

#define POLL_PERIOD (20 * MILLISECOND)
// The ages until which a process may still turn out to be a JVM, and a JVM may still get ready.
#define LONGEST_LAUNCH (3 * SECOND)
#define LONGEST_START (10 * SECOND)

static const char at_start_up[] = "or start it with -agentpath:libdunlin.so";

static bool is_listening(const struct process *process) {
  int connection = listener_connect(process);
  if (connection >= 0) close(connection);
  return connection >= 0;
}

// The listener works a little before the JVM can take an agent. From JDK 14 on, a thread that
// starts later tells when it can; before, the age has to.
static bool is_ready(const struct process *process, const struct jvm *jvm) {
  return jvm->kind == JVM_HOTSPOT &&
         (process_age_ns(process) > SECOND || process_has_thread(process, "Notification Thread")) &&
         (listener_can_be_started(process, jvm) || is_listening(process));
}

static bool is_starting(const struct process *process, const struct jvm *jvm) {
  return jvm->kind == JVM_HOTSPOT && !process_has_thread(process, "Service Thread");
}

static enum status explain_unready(const struct process *process, const struct jvm *jvm) {
  if (jvm->kind == JVM_NONE) {
    return FAIL("process %d (%s) is not a JVM; 'dunlin list' shows the JVMs", process->pid,
                process_name(process).text);
  }
  if (is_starting(process, jvm)) {
    return FAIL("JVM %d has not finished starting; try again when it has", process->pid);
  }
  return FAIL(
      "JVM %d leaves SIGQUIT alone, as under -Xrs, and its attach socket /tmp/.java_pid%d is "
      "missing, so it cannot be reached safely; restart it, %s",
      process->pid, process->inner_pid, at_start_up);
}

enum status load_prepare(struct target *target) {
  const struct process *process = &target->process;
  while (!target_connect(target)) {
    struct jvm jvm;
    struct launch launch;
    jvm_identify(&jvm, process);
    if (target_check_running(target) != STATUS_DONE) return STATUS_FAILED;
    if (jvm.kind == JVM_OPENJ9) {
      return FAIL("JVM %d is OpenJ9; Dunlin works with HotSpot, from JDK 8 on", process->pid);
    }
    int64_t age = process_age_ns(process);
    jvm_read_launch(&jvm, process, &launch);
    if (jvm.kind == JVM_HOTSPOT && launch.attach_disabled) {
      // An agent given at start-up may be about to open its channel.
      if (age > LONGEST_LAUNCH) {
        return FAIL("JVM %d runs with -XX:+DisableAttachMechanism; restart it without that, %s",
                    process->pid, at_start_up);
      }
    } else if (is_ready(process, &jvm)) {
      break;
    } else if (age > (is_starting(process, &jvm) ? LONGEST_START : LONGEST_LAUNCH)) {
      return explain_unready(process, &jvm);
    }
    if (!interruption_sleep(POLL_PERIOD)) return STATUS_FAILED;
  }
  return STATUS_DONE;
}

static enum status explain_complaint(const struct process *process, const char *answer) {
  pid_t pid = process->pid;
  if (*answer == '\0') {
    return FAIL("JVM %d has not answered; it may be hung or in a long pause, so try again", pid);
  }
  const char *complaint = answer_complaint(answer);
  if (complaint == NULL) {
    return FAIL(
        "JVM %d loaded the agent, but no channel to it is open; its standard error may say why",
        pid);
  }
  if (strstr(complaint, "EnableDynamicAgentLoading") != NULL) {
    return FAIL("JVM %d refuses agents; restart it with -XX:+EnableDynamicAgentLoading, %s", pid,
                at_start_up);
  }
  struct builder words = {0};
  struct text trimmed = word_trim(text_of(complaint));
  for (size_t i = 0; i < trimmed.size; i++) {
    builder_add(&words,
                trimmed.bytes[i] == '\n' ? text_of(" ") : (struct text){&trimmed.bytes[i], 1});
  }
  if (words.size == 0 || strstr(complaint, "was not loaded") != NULL) {
    say("JVM %d cannot load the agent, which needs glibc 2.28 or later: %.600s", pid,
        words.size > 0 ? builder_text(&words).bytes : "it gives no reason");
  } else {
    say("the agent did not start in JVM %d (%.600s); the JVM's standard error says why", pid,
        builder_text(&words).bytes);
  }
  free(words.bytes);
  return STATUS_FAILED;
}

static enum status load_libraries(struct target *target, const struct libraries *libraries) {
  const struct process *process = &target->process;
  struct jvm jvm;
  jvm_identify(&jvm, process);
  int connection = listener_connect(process);
  if (connection < 0 && listener_start(target, &jvm, &connection) != STATUS_DONE) {
    return STATUS_FAILED;
  }
  struct builder answer = listener_load(connection, libraries->agent, "standby");
  // On a crowded machine, a young JVM may only have seemed ready.
  while (answer_complaint(answer.bytes) != NULL && process_age_ns(process) < LONGEST_START &&
         strstr(answer.bytes, "EnableDynamicAgentLoading") == NULL && interruption_sleep(SECOND) &&
         (connection = listener_connect(process)) >= 0) {
    free(answer.bytes);
    answer = listener_load(connection, libraries->agent, "standby");
  }
  enum status status = target_connect(target) ? STATUS_DONE : target_check_running(target);
  if (status == STATUS_DONE && !target_connect(target)) {
    status = explain_complaint(process, answer.bytes);
  }
  free(answer.bytes);
  return status;
}

// Two commands at once would signal twice, which prints a thread dump, and might load two copies.
// The lock is on a folder that only the JVM's user and root can open, and is not waited for long.
static int take_turn(const struct process *process) {
  int lock = process_open_entry(process, "fd", O_RDONLY | O_DIRECTORY);
  int64_t deadline = clock_now() + LONGEST_START;
  while (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && clock_now() < deadline) {
    if (!interruption_sleep(POLL_PERIOD)) break;
  }
  return lock;
}

static enum status offer_and_load(struct target *target) {
  char agent[PATH_MAX];
  struct libraries libraries = {0};
  enum status status = find_agent(agent);
  if (status == STATUS_DONE) status = libraries_find(&libraries, agent);
  if (status == STATUS_DONE) status = libraries_offer(&libraries, &target->process);
  if (status == STATUS_DONE) status = load_libraries(target, &libraries);
  libraries_release(&libraries, &target->process);
  return status;
}

enum status load_agent(struct target *target) {
  if (target_connect(target)) return STATUS_DONE;
  int lock = take_turn(&target->process);
  enum status status = interruption_is_pending() ? STATUS_FAILED : STATUS_DONE;
  if (status == STATUS_DONE && !target_connect(target)) status = offer_and_load(target);
  if (lock >= 0) close(lock);
  return status;
}
