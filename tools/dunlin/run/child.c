#include "tools/dunlin/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/dunlin/support/messages.h"

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, KILLED_BY = 128 };

// What the child must find as we did.
struct inheritance {
  sigset_t mask;
  struct sigaction on_child;
};

// All but those of job control, which stop and continue both of us.
static sigset_t awaited_signals(void) {
  static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
  sigset_t signals;
  sigfillset(&signals);
  for (size_t i = 0; i < sizeof job_control / sizeof *job_control; i++) {
    sigdelset(&signals, job_control[i]);
  }
  return signals;
}

// Returns 0, or why the command did not start. The pipe closes unwritten if it did.
static int start(char **command, const struct inheritance *inheritance, pid_t *child) {
  int failure[2];
  if (pipe2(failure, O_CLOEXEC) != 0) return errno;
  *child = fork();
  int error = errno;
  if (*child == 0) {
    sigaction(SIGCHLD, &inheritance->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
    execvp(command[0], command);
    error = errno;
    _exit(write(failure[1], &error, sizeof error) < 0 ? CANNOT_EXECUTE : NOT_FOUND);
  }
  close(failure[1]);
  if (*child > 0 && read(failure[0], &error, sizeof error) != sizeof error) error = 0;
  close(failure[0]);
  if (*child > 0 && error != 0) waitpid(*child, NULL, 0);
  return error;
}

// The terminal signals a whole process group, so the child has had its Ctrl-C already, unless it
// has left ours. A hang-up goes to the session's leader alone.
static bool child_needs(const siginfo_t *signal, pid_t child) {
  if (signal->si_code != SI_KERNEL) return signal->si_pid != child;
  if (signal->si_signo == SIGHUP && getsid(0) == getpid()) return true;
  bool from_terminal = signal->si_signo == SIGINT || signal->si_signo == SIGQUIT ||
                       signal->si_signo == SIGHUP || signal->si_signo == SIGWINCH;
  return !from_terminal || getpgid(child) != getpgrp();
}

// As a container's first process we inherit orphans, which are reaped here too.
static bool has_ended(pid_t child, int *wait_status) {
  for (pid_t ended; (ended = waitpid(-1, wait_status, WNOHANG)) > 0;) {
    if (ended == child) return true;
  }
  return false;
}

bool child_run(char **command, int *wait_status) {
  sigset_t awaited = awaited_signals();
  struct inheritance inheritance;
  sigprocmask(SIG_BLOCK, &awaited, &inheritance.mask);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inheritance.on_child);
  pid_t child = 0;
  int error = start(command, &inheritance, &child);
  if (error != 0) {
    say("cannot run %s: %s", command[0], strerror(error));
    *wait_status = W_EXITCODE(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, 0);
    return false;
  }
  while (!has_ended(child, wait_status)) {
    siginfo_t signal;
    int number = sigwaitinfo(&awaited, &signal);
    if (number > 0 && number != SIGCHLD && child_needs(&signal, child)) kill(child, number);
  }
  return true;
}

int child_imitate(int wait_status) {
  if (WIFEXITED(wait_status)) return WEXITSTATUS(wait_status);
  int number = WTERMSIG(wait_status);
  // A core file of ours would only replace the child's.
  prctl(PR_SET_DUMPABLE, 0);
  signal(number, SIG_DFL);
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, number);
  sigprocmask(SIG_UNBLOCK, &fatal, NULL);
  raise(number);
  return KILLED_BY + number;
}
