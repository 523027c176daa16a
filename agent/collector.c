#include "agent/collector.h"

#include "agent/aggregate/aggregator.h"
#include "agent/aggregate/thread_names.h"
#include "agent/sources.h"
#include "agent/status.h"
#include "agent/threads/registry.h"

// True when nothing is left to do for this thread until it is flagged again.
static bool attend(struct thread *thread) {
  bool exited = thread_is(thread, THREAD_EXITED);
  bool left_java = thread_is(thread, THREAD_LEFT_JAVA);
  aggregator_make_room();
  status_take_counts(thread);
  if (!sources_collect(thread)) return false;
  if (exited && !thread->ended) sources_settle(thread);
  thread->ended = exited;
  if ((exited || left_java) && !thread_names_release(thread)) return false;
  if (!exited) return true;
  if (registry_read_clock(thread) >= 0) return false;
  registry_remove(thread);
  return true;
}

static void attend_or_retry(struct thread *thread) {
  if (!attend(thread)) registry_flag(thread);
}

void collector_attend_flagged(void) {
  registry_each_flagged(attend_or_retry);
}

void collector_attend_all(void) {
  registry_each(attend_or_retry);
}
