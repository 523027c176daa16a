#include "tools/dunlin/live/interruption.h"

#include <signal.h>
#include <stddef.h>

#include "agent/os/clock.h"

static volatile sig_atomic_t pending;

static void remember(int number) {
  pending = number;
}

void interruption_defer(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    struct sigaction inherited;
    if (sigaction(numbers[i], NULL, &inherited) != 0 || inherited.sa_handler == SIG_IGN) continue;
    sigaction(numbers[i], &(struct sigaction){.sa_handler = remember}, NULL);
  }
}

bool interruption_is_pending(void) {
  return pending != 0;
}

bool interruption_sleep(int64_t ns) {
  struct timespec time = clock_timespec(ns);
  if (pending == 0) nanosleep(&time, NULL);
  return pending == 0;
}

int interruption_deliver(int status) {
  if (pending != 0) {
    signal(pending, SIG_DFL);
    raise(pending);
  }
  return status;
}
