#include "tools/dunlin/requests/split.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/support/memory.h"
#include "tools/dunlin/support/scale.h"

// Wall samples are stretched to fill the time that they miss by up to two steps, or a tenth.
enum { STEPS_STRETCHED = 2, SHARE_STRETCHED = 10 };

void evidence_add(struct evidence *evidence, struct clue clue) {
  for (size_t i = evidence->count; i-- > 0;) {
    struct clue *known = &evidence->clues[i];
    if (known->kind != clue.kind || known->spot != clue.spot) continue;
    if (known->is_elsewhere != clue.is_elsewhere) continue;
    known->ns += clue.ns;
    return;
  }
  evidence->clues = reserve(evidence->clues, &evidence->capacity, evidence->count + 1, sizeof clue);
  evidence->clues[evidence->count++] = clue;
}

struct splitter {
  const struct evidence *evidence;
  uint64_t ns[CLUE_KINDS];
  uint64_t own_sleep_ns, handed_ns;  // the second is the part of the first that does not count
  uint64_t left_ns;
  struct split split;
};

static uint64_t less(uint64_t amount, uint64_t taken) {
  return amount - MIN(amount, taken);
}

static bool is_own_sleep(const struct clue *clue) {
  return clue->kind == CLUE_SLEEPING && !clue->is_elsewhere;
}

// While other threads work for a request, its own thread's wait for them is the same time again.
static void add_up(struct splitter *splitter, uint64_t unpaused_ns) {
  uint64_t wall_ns = 0, elsewhere_ns = 0;
  for (size_t i = 0; i < splitter->evidence->count; i++) {
    const struct clue *clue = &splitter->evidence->clues[i];
    splitter->ns[clue->kind] += clue->ns;
    if (clue->kind < CLUE_RUNNING || clue->kind == CLUE_PAUSED) continue;
    wall_ns += clue->ns;
    if (clue->is_elsewhere) elsewhere_ns += clue->ns;
    if (is_own_sleep(clue)) splitter->own_sleep_ns += clue->ns;
  }
  splitter->handed_ns = MIN(MIN(splitter->own_sleep_ns, elsewhere_ns), less(wall_ns, unpaused_ns));
  splitter->ns[CLUE_SLEEPING] -= splitter->handed_ns;
}

static void add_cause(struct splitter *splitter, enum cause_kind kind, uint32_t spot, uint64_t ns) {
  struct split *split = &splitter->split;
  if (ns == 0) return;
  splitter->left_ns -= ns;
  split->parts_ns[MIN((int)kind, (int)PART_OTHER)] += ns;
  for (size_t i = 0; i < split->count; i++) {
    if (split->causes[i].kind != kind || split->causes[i].spot != spot) continue;
    split->causes[i].ns += ns;
    return;
  }
  split->causes = reserve(split->causes, &split->capacity, split->count + 1, sizeof *split->causes);
  split->causes[split->count++] = (struct cause){kind, spot, ns};
}

static uint64_t weight_of(const struct splitter *splitter, const struct clue *clue,
                          enum clue_kind by) {
  if (clue->kind != by) return 0;
  if (!is_own_sleep(clue)) return clue->ns;
  return scale(clue->ns, splitter->own_sleep_ns - splitter->handed_ns, splitter->own_sleep_ns);
}

// Gives the time, as far as it is left, to the spots of one kind of clue.
static void spread(struct splitter *splitter, enum cause_kind kind, uint64_t ns,
                   enum clue_kind by) {
  const struct evidence *evidence = splitter->evidence;
  uint64_t weights = 0;
  ns = MIN(ns, splitter->left_ns);
  for (size_t i = 0; i < evidence->count; i++)
    weights += weight_of(splitter, &evidence->clues[i], by);
  for (size_t i = 0; i < evidence->count; i++) {
    uint64_t weight = weight_of(splitter, &evidence->clues[i], by);
    uint64_t share = MIN(scale(ns, weight, weights), ns);
    add_cause(splitter, kind, evidence->clues[i].spot, share);
    ns -= share;
    weights -= weight;
  }
}

// Wall samples of what was measured exactly count only for what is more than rounding can explain:
// waits under the threshold or still going on, and stops that are no collections.
static uint64_t beyond(uint64_t sampled_ns, uint64_t exact_ns, uint64_t rounding_ns) {
  return sampled_ns > exact_ns + rounding_ns ? sampled_ns - exact_ns : 0;
}

// CPU samples come in whole steps. Within a step of the time spent running, they only confirm it.
static uint64_t estimate_cpu(const struct splitter *splitter, uint64_t running_ns, bool has_wall) {
  uint64_t sampled_ns = splitter->ns[CLUE_CPU], step_ns = splitter->evidence->cpu_step_ns;
  if (step_ns == 0) return running_ns;
  if (!has_wall) {
    bool fills_all = sampled_ns > 0 && sampled_ns + step_ns > splitter->left_ns;
    return fills_all ? splitter->left_ns : sampled_ns;
  }
  uint64_t apart_ns = MAX(sampled_ns, running_ns) - MIN(sampled_ns, running_ns);
  return apart_ns <= step_ns ? running_ns : sampled_ns;
}

static void split_by_samples(struct splitter *splitter) {
  uint64_t *ns = splitter->ns;
  uint64_t wall_ns = 0, left_ns = splitter->left_ns;
  for (int kind = CLUE_RUNNING; kind < CLUE_KINDS; kind++) wall_ns += ns[kind];
  uint64_t stretch_ns =
      MAX(STEPS_STRETCHED * splitter->evidence->wall_step_ns, left_ns / SHARE_STRETCHED);
  uint64_t seen_ns = less(left_ns, wall_ns) <= stretch_ns ? left_ns : wall_ns;
  uint64_t running_ns = scale(seen_ns, ns[CLUE_RUNNING], wall_ns);
  uint64_t cpu_ns = estimate_cpu(splitter, running_ns, wall_ns > 0);
  spread(splitter, CAUSE_CPU, cpu_ns, ns[CLUE_CPU] > 0 ? CLUE_CPU : CLUE_RUNNING);
  spread(splitter, CAUSE_CORE, less(running_ns, cpu_ns), CLUE_RUNNING);

  static const enum cause_kind waits[CLUE_KINDS] = {[CLUE_SLEEPING] = CAUSE_SLEEP,
                                                    [CLUE_BLOCKED] = CAUSE_LOCK,
                                                    [CLUE_IN_IO] = CAUSE_IO,
                                                    [CLUE_PAUSED] = CAUSE_HELD};
  uint64_t waiting_ns = MIN(less(seen_ns, running_ns), splitter->left_ns);
  uint64_t weights = wall_ns - ns[CLUE_RUNNING];
  for (int kind = CLUE_SLEEPING; kind < CLUE_KINDS; kind++) {
    uint64_t share = scale(waiting_ns, ns[kind], weights);
    spread(splitter, waits[kind], share, kind);
    waiting_ns = less(waiting_ns, share);
    weights -= ns[kind];
  }
}

int cause_compare(const void *left, const void *right) {
  const struct cause *a = left, *b = right;
  if (a->ns != b->ns) return a->ns > b->ns ? -1 : 1;
  return a->kind != b->kind ? (int)a->kind - (int)b->kind
                            : (a->spot > b->spot) - (a->spot < b->spot);
}

struct split split_request(const struct evidence *evidence, uint64_t duration_ns,
                           uint64_t paused_ns) {
  struct splitter splitter = {evidence, .left_ns = duration_ns};
  uint64_t *ns = splitter.ns;
  add_cause(&splitter, CAUSE_GC, 0, MIN(paused_ns, duration_ns));
  add_up(&splitter, splitter.left_ns);
  spread(&splitter, CAUSE_LOCK, ns[CLUE_LOCK], CLUE_LOCK);
  uint64_t steps = evidence->has_lock_events ? evidence->lock_waits + 1 : 0;
  ns[CLUE_BLOCKED] = beyond(ns[CLUE_BLOCKED], ns[CLUE_LOCK], steps * evidence->wall_step_ns);
  ns[CLUE_PAUSED] =
      beyond(ns[CLUE_PAUSED], paused_ns, paused_ns > 0 ? paused_ns + evidence->wall_step_ns : 0);
  split_by_samples(&splitter);
  add_cause(&splitter, CAUSE_UNKNOWN, 0, splitter.left_ns);
  struct split split = splitter.split;
  if (split.count > 1) qsort(split.causes, split.count, sizeof *split.causes, cause_compare);
  return split;
}
