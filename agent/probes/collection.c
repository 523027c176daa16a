#include "agent/probes/collection.h"

#include "agent/calls/running.h"
#include "agent/threads/registry.h"

static void reap_removed(struct harvest *harvest, struct thread *thread) {
  harvest_table(harvest, thread->timing.removed, thread);
  thread->timing.removed = NULL;
}

bool collection_take_late_tables(struct harvest *harvest) {
  bool all_left = true;
  struct thread *thread;
  EACH_THREAD(thread) {
    if (light_has_left(&thread->timing.slot)) {
      reap_removed(harvest, thread);
    } else {
      all_left = false;
    }
  }
  return all_left && !tracker_has_strangers(harvest->tracker);
}

bool collection_take_tables(struct harvest *harvest, int64_t deadline) {
  struct thread *thread;
  collection_take_late_tables(harvest);
  EACH_THREAD(thread) {
    struct carrier *carrier = &thread->timing;
    if (!carrier->removed && light_object(&carrier->slot)) {
      carrier->removed = light_remove(&carrier->slot);
    }
  }
  light_barrier();
  EACH_THREAD(thread) light_note(&thread->timing.slot);
  bool all_left;
  for (int attempt = 0; !(all_left = collection_take_late_tables(harvest)); attempt++) {
    if (attempt && clock_now() >= deadline) break;
    if (attempt) clock_sleep(200 * MICROSECOND);
  }
  harvest_strays(harvest);
  tracker_tidy(harvest->tracker);
  return all_left;
}

void collection_claim_running(struct harvest *harvest, uint32_t *path, bool is_last) {
  struct claim_round round = {harvest->tracker, path, is_last};
  running_begin_round(&round);
  struct thread *thread;
  EACH_THREAD(thread) {
    struct shadow_stack *stack = atomic_load(&thread->timing.own_stack);
    if (!stack || !PEEK(stack->depth) || thread_is(thread, THREAD_EXITED)) continue;
    bool reads_cpu = PEEK(harvest->tracker->reads_cpu_clock);
    int64_t cpu_clock = reads_cpu ? clock_read(clock_of_thread(thread_tid(thread))) : 0;
    harvest_table(harvest, running_claim_carrier(&round, &thread->timing, cpu_clock), thread);
  }
  harvest_table(harvest, running_claim_virtual(&round), NULL);
  harvest_strays(harvest);
}

void collection_settle(struct harvest *harvest, struct thread *thread) {
  reap_removed(harvest, thread);
  harvest_table(harvest, light_remove(&thread->timing.slot), thread);
  tracker_forget(harvest->tracker, &thread->timing);
}

void collection_settle_all(struct harvest *harvest) {
  struct thread *thread;
  EACH_THREAD(thread) collection_settle(harvest, thread);
}
