#include "tools/dunlin/overhead/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/run/injection.h"

static const int64_t GRACE_NS = 5 * SECOND;

static sigset_t child_signal(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  return set;
}

// Returns only on failure.
static void become(char **command, const char *jvm_flags, int input, int output) {
  sigset_t blocked = child_signal();
  sigprocmask(SIG_UNBLOCK, &blocked, NULL);
  signal(SIGPIPE, SIG_DFL);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(input, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  if (*jvm_flags != '\0') inject_flags(jvm_flags);
  execvp(command[0], command);
}

enum status subject_start(struct subject *subject, char **command, const char *jvm_flags, int input,
                          int output) {
  sigset_t blocked = child_signal();
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &blocked, NULL);
  // So that what the command leaves behind can be waited for.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  int report[2], error = 0;
  if (pipe2(report, O_CLOEXEC) != 0) return FAIL("cannot make a pipe: %s", strerror(errno));
  *subject = (struct subject){.start_ns = clock_now(), .pid = fork()};
  if (subject->pid == 0) {
    become(command, jvm_flags, input, output);
    _exit(write(report[1], &errno, sizeof errno) < 0);
  }
  if (subject->pid < 0) error = errno;
  close(report[1]);
  while (read(report[0], &error, sizeof error) < 0 && errno == EINTR) continue;
  close(report[0]);
  if (error == 0) return STATUS_DONE;
  if (subject->pid > 0) waitpid(subject->pid, NULL, 0);
  return FAIL("cannot run %s: %s", command[0], strerror(error));
}

bool subject_is_left(struct subject *subject) {
  int status;
  struct rusage usage;
  pid_t pid;
  while ((pid = wait4(-subject->pid, &status, WNOHANG, &usage)) > 0) {
    if (pid != subject->pid) continue;
    subject->end_ns = clock_now();
    subject->has_ended = true;
    subject->wait_status = status;
    subject->usage = usage;
  }
  return pid == 0;
}

static bool await_child_signal(int64_t deadline_ns) {
  int64_t left_ns = deadline_ns - clock_now();
  if (left_ns <= 0) return false;
  sigset_t set = child_signal();
  struct timespec time = clock_timespec(MIN(left_ns, SECOND));
  sigtimedwait(&set, NULL, &time);
  return true;
}

bool subject_await(struct subject *subject, int64_t deadline_ns) {
  do {
    subject_is_left(subject);
  } while (!subject->has_ended && !interruption_is_pending() && await_child_signal(deadline_ns));
  return subject->has_ended;
}

// While a member is unreaped, the group's id cannot pass to other processes.
void subject_end(struct subject *subject) {
  const int signals[] = {SIGTERM, SIGKILL};
  for (size_t i = 0; i < 2 && subject_is_left(subject); i++) {
    kill(-subject->pid, signals[i]);
    kill(-subject->pid, SIGCONT);
    int64_t deadline_ns = clock_now() + GRACE_NS;
    while (subject_is_left(subject) && await_child_signal(deadline_ns)) continue;
  }
}

struct phrase subject_fate(const struct subject *subject) {
  struct phrase fate;
  int status = subject->wait_status;
  snprintf(fate.text, sizeof fate.text,
           WIFEXITED(status) ? "ended with status %d" : "died of signal %d",
           WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
  return fate;
}
