#include "tools/dunlin/attach/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/live/files.h"

#define LONGEST_START (10 * SECOND)
enum { LONGEST_LOAD_SECONDS = 30 };

int listener_connect(const struct process *process) {
  char path[32];
  snprintf(path, sizeof path, "/tmp/.java_pid%d", process->inner_pid);
  int found = files_find(process, path);
  if (found < 0) return -1;
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%.32s", files_path_of(found).text);
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  struct timeval limit = {.tv_sec = LONGEST_LOAD_SECONDS};
  setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  // JDK 8 admits its own user and group alone, and not root.
  process_become_user(process);
  bool connected = connect(connection, (struct sockaddr *)&address, sizeof address) == 0;
  process_become_self();
  close(found);
  // Containers that share a /tmp also share the socket's name.
  struct ucred peer;
  socklen_t size = sizeof peer;
  if (connected && getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
      peer.pid == process->pid) {
    return connection;
  }
  if (connection >= 0) close(connection);
  return -1;
}

bool listener_can_be_started(const struct process *process, const struct jvm *jvm) {
  if (jvm->kind != JVM_HOTSPOT || !process->catches_quit) return false;
  if (process_has_thread(process, "Signal Dispatcher")) return true;
  // Early updates of JDK 8 name no threads. In the plain launcher, the handler is the JVM's.
  return jvm_is_jdk_8(jvm) && !process_has_thread(process, "VM Thread") &&
         strcmp(process_name(process).text, "java") == 0;
}

static enum status signal_and_connect(struct target *target, const struct jvm *jvm,
                                      int *connection) {
  struct process *process = &target->process;
  if (target_check_running(target) != STATUS_DONE) return STATUS_FAILED;
  if (!listener_can_be_started(process, jvm)) return FAIL("JVM %d is ending", process->pid);
  if (!process_signal(process, SIGQUIT)) {
    return FAIL("cannot signal JVM %d: %s", process->pid, strerror(errno));
  }
  // An interruption waits too: without the trigger file, the JVM would print a thread dump.
  for (int64_t deadline = clock_now() + LONGEST_START; clock_now() < deadline;) {
    if ((*connection = listener_connect(process)) >= 0) return STATUS_DONE;
    if (target_check_running(target) != STATUS_DONE) return STATUS_FAILED;
    struct timespec pause = clock_timespec(2 * MILLISECOND);
    nanosleep(&pause, NULL);
  }
  return FAIL(
      "JVM %d has not opened its attach socket. It is hung or in a long pause, or has attaching "
      "disabled, or its /tmp/.java_pid%d was deleted; try again, or restart it with -agentpath",
      process->pid, process->inner_pid);
}

enum status listener_start(struct target *target, const struct jvm *jvm, int *connection) {
  const struct process *process = &target->process;
  char name[32];
  snprintf(name, sizeof name, ".attach_pid%d", process->inner_pid);
  int tmp = files_find(process, "/tmp");
  // The JVM heeds only a file of its own user's.
  process_become_user(process);
  if (tmp >= 0) unlinkat(tmp, name, 0);
  int trigger = tmp < 0 ? -1 : openat(tmp, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
  process_become_self();
  enum status status;
  if (trigger < 0) {
    status = FAIL(
        "cannot create /tmp/%s for JVM %d: %s; attaching needs a /tmp that the JVM can write to, "
        "so give it one, or start it with -agentpath",
        name, process->pid, strerror(errno));
  } else {
    close(trigger);
    status = signal_and_connect(target, jvm, connection);
    process_become_user(process);
    unlinkat(tmp, name, 0);
    process_become_self();
  }
  if (tmp >= 0) close(tmp);
  return status;
}

struct builder listener_load(int connection, const char *agent, const char *options) {
  // The protocol's version, the command, and its three arguments; `true` is for an absolute path.
  const char *const words[] = {"1", "load", agent, "true", options};
  struct builder request = {0};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    builder_add(&request, (struct text){words[i], strlen(words[i]) + 1});
  }
  if (send(connection, request.bytes, request.size, MSG_NOSIGNAL) != (ssize_t)request.size) {
    shutdown(connection, SHUT_RDWR);
  }
  free(request.bytes);
  return read_and_close(connection);
}
