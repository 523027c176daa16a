#include "tools/dunlin/push/pace.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/random.h>

#include "agent/os/clock.h"

static const int64_t FIRST_STEP_NS = SECOND;
static const int64_t LONGEST_STEP_NS = 30 * SECOND;
static const uint64_t LONGEST_ASKED_SECONDS = 3600;

// Docker waits ten seconds before it kills.
static const int64_t GRACE_NS = 5 * SECOND;
static const int64_t LAST_TRY_NS = SECOND;

static _Atomic int64_t stop_by_ns;  // 0: no stop has been asked for

// So that a fleet does not come back all at once.
static int64_t random_below(int64_t bound) {
  uint64_t random = 0;
  if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0) random = clock_now();
  return (int64_t)(random % bound);
}

void backoff_fail(struct backoff *backoff, uint64_t asked_seconds) {
  int64_t now_ns = clock_now();
  if (backoff->since_ns == 0) backoff->since_ns = now_ns;
  backoff->step_ns = MIN(MAX(2 * backoff->step_ns, FIRST_STEP_NS), LONGEST_STEP_NS);
  int64_t asked_ns = (int64_t)MIN(asked_seconds, LONGEST_ASKED_SECONDS) * SECOND;
  int64_t wait_ns = MAX(backoff->step_ns / 2, asked_ns) + random_below(backoff->step_ns / 2);
  backoff->asked_ns = now_ns + asked_ns;
  backoff->until_ns = now_ns + wait_ns;
}

bool backoff_fit(struct backoff *backoff, int64_t deadline_ns) {
  if (backoff->asked_ns >= deadline_ns) return false;
  backoff->until_ns = MIN(backoff->until_ns, deadline_ns);
  return true;
}

bool backoff_fit_stop(struct backoff *backoff) {
  if (stop_is_overdue()) return false;
  int64_t asked_at_ns = stop_by_ns - GRACE_NS;
  // A wait that began before the stop is cut short, and there is one more try soon after that.
  if (backoff->asked_ns <= asked_at_ns) return backoff_fit(backoff, asked_at_ns + 1);
  return backoff_fit(backoff, asked_at_ns + LAST_TRY_NS);
}

static void note_stop(int number) {
  (void)number;
  stop_by_ns = clock_now() + (stop_by_ns == 0 ? GRACE_NS : 0);
}

void stop_listen(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    struct sigaction inherited;
    sigaction(numbers[i], NULL, &inherited);
    if (numbers[i] == SIGHUP && inherited.sa_handler == SIG_IGN) continue;
    sigaction(numbers[i], &(struct sigaction){.sa_handler = note_stop, .sa_flags = SA_RESTART},
              NULL);
  }
}

bool stop_is_asked(void) {
  return stop_by_ns != 0;
}

bool stop_is_overdue(void) {
  return stop_is_asked() && clock_now() >= stop_by_ns;
}

void stop_sleep(int64_t ns) {
  if (ns > 0) clock_sleep(ns);
}
