#include "agent/os/own_thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_SIZE = 1 << 20 };

bool own_thread_start(void *(*work)(void *unused)) {
  // A trap that is blocked kills the process.
  sigset_t blocked;
  sigset_t earlier;
  sigfillset(&blocked);
  const int needed[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
  for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) sigdelset(&blocked, needed[i]);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
  int error = pthread_create(&thread, &attributes, work, NULL);
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

void own_thread_ask_for_short_slices(void) {
  enum { SHORTEST_SLICE_NS = 100000 };
  // The kernel's sched_attr, which older C libraries lack.
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
  } wishes = {0};
  // A seccomp filter might kill the process for asking.
  if (prctl(PR_GET_SECCOMP) > 0 || syscall(SYS_sched_getattr, 0, &wishes, sizeof wishes, 0) != 0 ||
      wishes.policy != SCHED_OTHER) {
    return;
  }
  wishes.slice = SHORTEST_SLICE_NS;
  syscall(SYS_sched_setattr, 0, &wishes, 0);
}

static _Atomic(pthread_t) background;

void own_thread_become_background(void) {
  atomic_store_explicit(&background, pthread_self(), memory_order_relaxed);
}

bool own_thread_is_background(void) {
  return pthread_equal(atomic_load_explicit(&background, memory_order_relaxed), pthread_self());
}
