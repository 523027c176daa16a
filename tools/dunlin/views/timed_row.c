#include "tools/dunlin/views/timed_row.h"

static bool is_running(const struct profile *profile, uint32_t group, uint32_t row,
                       const struct timed_row *timed) {
  const struct node *nodes = profile->tree.nodes;
  bool counts_its_own_calls = profile->shape != SHAPE_INVERTED || nodes[row].parent == group;
  return timed->latency == NULL && counts_its_own_calls && nodes[row].total[TIME_NS] > 0 &&
         profile->symbols.items[timed->method].kind != FRAME_MARK;
}

struct timed_row timed_row_describe(const struct profile *profile, uint32_t group, uint32_t row) {
  const struct node *node = &profile->tree.nodes[row];
  uint32_t leaf = profile_symbol(profile, row)->leaf;
  struct timed_row timed = {.method = leaf != 0 ? leaf : node->symbol};
  if (profile->query->is_estimate) return timed;
  timed.calls = node->self[TIME_CALLS];
  timed.has_mean = timed.calls > 0 && profile->shape != SHAPE_TRIMMED;
  if (timed.has_mean) {
    timed.mean_ns = (node->total[TIME_NS] + timed.calls / 2) / timed.calls;
    if (timed.mean_ns < timing_shortest_ns(&profile->timing)) timed.marks |= ROW_TOO_SHORT;
  }
  if (timed.has_mean && timed.marks == 0 && node->total[TIME_PROBE_NS] > node->total[TIME_NS]) {
    timed.marks |= ROW_MOSTLY_PROBES;
  }
  timed.latency =
      latencies_find(&profile->latencies, profile->tree.nodes[group].symbol, timed.method);
  if (is_running(profile, group, row, &timed)) timed.marks |= ROW_RUNNING;
  return timed;
}
