#include "agent/probes/calibration.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/os/clock.h"
#include "agent/probes/natives.h"

// The JIT counts rounds as well as calls, so short rounds get compiled sooner.
enum { CALLS_A_ROUND = 40, FEWEST_ROUNDS = 16 };

// The last two indexes. A rehearsal's counts stay in its own table.
enum { CALLER = (1 << METHOD_INDEX_BITS) - 2, CALLEE };

static void keep_if_faster(struct probe_cost *best, int64_t inner_ns, int64_t outer_ns) {
  int64_t inner_ps = inner_ns * 1000 / CALLS_A_ROUND;
  // The caller has probes of its own.
  struct probe_cost cost = {inner_ps, MAX(0, outer_ns * 1000 - inner_ps) / CALLS_A_ROUND};
  int64_t best_ps = best->inner_ps + best->outer_ps;
  if (!best_ps || cost.inner_ps + cost.outer_ps < best_ps) *best = cost;
}

static void run_rounds(JNIEnv *jni, uint32_t tag, int64_t duration, struct carrier *carrier,
                       struct calibrations *kept) {
  struct call_store *store = &natives_tracker.tables;
  struct call_table *table = light_object(&carrier->slot);
  struct call_node *caller =
      call_table_child(table, store, call_store_at(store, table->root), CALLER);
  struct call_node *callees = natives_tracker.setting.depth > 1
                                  ? caller
                                  : call_table_child(table, store, caller, CALL_TRUNCATED);
  struct call_node *callee = call_table_child(table, store, callees, CALLEE);
  struct calibration best = {0};
  int64_t end = clock_now() + duration;
  for (int round = 0; round < FEWEST_ROUNDS || clock_now() < end; round++) {
    caller->ns = caller->cpu_ns = callee->ns = callee->cpu_ns = 0;
    caller->paused_ns = callee->paused_ns = 0;
    callee->calls = 0;
    natives_rehearse(jni, carrier, tag % METHOD_EPOCHS << METHOD_INDEX_BITS | CALLER,
                     CALLS_A_ROUND);
    if (callee->calls != CALLS_A_ROUND || caller->paused_ns || callee->paused_ns) continue;
    keep_if_faster(&best.wall, callee->ns, caller->ns);
    keep_if_faster(&best.cpu, callee->cpu_ns, caller->cpu_ns);
  }
  if (best.wall.inner_ps) kept->latest[kept->count++ % CALIBRATIONS_KEPT] = best;
}

void calibration_run(JNIEnv *jni, uint32_t tag, int64_t duration, struct calibrations *kept) {
  struct carrier carrier = {.own_stack = shadow_stack_create(&natives_tracker.stacks)};
  // A new table has room for these few nodes.
  light_put(&carrier.slot, call_table_create(&natives_tracker.tables));
  if (carrier.own_stack && light_object(&carrier.slot)) {
    run_rounds(jni, tag, duration, &carrier, kept);
  }
  tracker_forget(&natives_tracker, &carrier);
}

static int by_wall_cost(const void *a, const void *b) {
  const struct probe_cost *first = &((const struct calibration *)a)->wall;
  const struct probe_cost *second = &((const struct calibration *)b)->wall;
  int64_t difference = first->inner_ps + first->outer_ps - second->inner_ps - second->outer_ps;
  return (difference > 0) - (difference < 0);
}

struct calibration calibration_typical(const struct calibrations *kept) {
  if (!kept->count) return (struct calibration){0};
  const struct calibration *newest = &kept->latest[(kept->count - 1) % CALIBRATIONS_KEPT];
  struct calibrations sorted = *kept;
  size_t count = MIN(kept->count, CALIBRATIONS_KEPT);
  qsort(sorted.latest, count, sizeof *sorted.latest, by_wall_cost);
  const struct calibration *median = &sorted.latest[(count - 1) / 2];
  return by_wall_cost(newest, median) < 0 ? *newest : *median;
}
