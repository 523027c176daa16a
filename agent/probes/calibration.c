#include "agent/probes/calibration.h"

#include "agent/os/clock.h"
#include "agent/probes/natives.h"

enum { CALLS_A_ROUND = 200, FEWEST_ROUNDS = 4 };

// The last two indexes. A rehearsal's counts stay in its own table.
enum { CALLER = (1 << METHOD_INDEX_BITS) - 2, CALLEE };

static void keep_if_faster(struct probe_cost *best, int64_t inner_ns, int64_t outer_ns) {
  struct probe_cost cost = {inner_ns * 1000 / CALLS_A_ROUND, outer_ns * 1000 / CALLS_A_ROUND};
  int64_t best_ps = best->inner_ps + best->outer_ps;
  if (!best_ps || cost.inner_ps + cost.outer_ps < best_ps) *best = cost;
}

static void run_rounds(JNIEnv *jni, uint32_t tag, int64_t duration, struct carrier *carrier,
                       struct calibration *calibration) {
  struct call_store *store = &natives_tracker.tables;
  struct call_table *table = light_object(&carrier->slot);
  struct call_node *caller =
      call_table_child(table, store, call_store_at(store, table->root), CALLER);
  struct call_node *callee = call_table_child(table, store, caller, CALLEE);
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
    *calibration = best;
  }
}

void calibration_run(JNIEnv *jni, uint32_t tag, int64_t duration, struct calibration *calibration) {
  struct carrier carrier = {.own_stack = shadow_stack_create(&natives_tracker.stacks)};
  // A new table has room for two nodes.
  light_put(&carrier.slot, call_table_create(&natives_tracker.tables));
  if (carrier.own_stack && light_object(&carrier.slot)) {
    run_rounds(jni, tag, duration, &carrier, calibration);
  }
  tracker_forget(&natives_tracker, &carrier);
}
