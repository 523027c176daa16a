// When to try again, and when to stop. Times are on the monotonic clock.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_PACE_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_PACE_H

#include <stdbool.h>
#include <stdint.h>

// Zero while all is well.
struct backoff {
  int64_t since_ns;  // the first failure in this row
  int64_t step_ns;
  int64_t asked_ns;  // the server wants nothing before then
  int64_t until_ns;  // the next try
};

void backoff_fail(struct backoff *backoff, uint64_t asked_seconds);

// Brings the next try forward to the deadline. False if that has passed, or the server forbids it.
bool backoff_fit(struct backoff *backoff, int64_t deadline_ns);

// The same for the few seconds that are left once a stop has been asked for.
bool backoff_fit_stop(struct backoff *backoff);

// SIGTERM, SIGINT and SIGHUP ask for a stop, and a second one makes it overdue at once.
void stop_listen(void);
bool stop_is_asked(void);
bool stop_is_overdue(void);

// A signal ends it early.
void stop_sleep(int64_t ns);

#endif
