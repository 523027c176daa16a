#include "tools/dunlin/attach/watch.h"

#include "agent/os/clock.h"
#include "tools/dunlin/live/interruption.h"

#define LOOK_PERIOD (100 * MILLISECOND)
#define ASK_PERIOD (2 * SECOND)

// The agent writes out what it has before it answers.
static bool ask_status(struct target *target, int64_t patience, struct reply *reply) {
  static const struct request request = {.verb = REQUEST_STATUS};
  return client_ask(&target->client, &request, clock_now() + patience, reply) == CLIENT_ANSWERED;
}

bool watch_until_expiry(struct target *target, int64_t duration_ns) {
  pid_t pid = target->process.pid;
  int64_t end = clock_now() + duration_ns;
  int64_t next_question = clock_now() + ASK_PERIOD;
  struct reply reply;
  for (int64_t now; (now = clock_now()) < end;) {
    if (!interruption_sleep(end - now < LOOK_PERIOD ? end - now : LOOK_PERIOD)) return false;
    if (!process_refresh(&target->process)) {
      say("JVM %d has ended", pid);
      return true;
    }
    if (now < next_question) continue;
    next_question = now + ASK_PERIOD;
    if (ask_status(target, LOOK_PERIOD, &reply) && !reply_is_recording(&reply)) {
      if (clock_now() + LOOK_PERIOD < end) say("the recording of JVM %d was stopped early", pid);
      return true;
    }
  }
  if (!ask_status(target, 10 * SECOND, &reply) && process_refresh(&target->process) &&
      !interruption_is_pending()) {
    say("JVM %d does not answer, so the last moments may be missing", pid);
  }
  return !interruption_is_pending();
}
