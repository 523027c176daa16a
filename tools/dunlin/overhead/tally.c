#include "tools/dunlin/overhead/tally.h"

#include <stdlib.h>

// A call this short is slowed noticeably by the probes that count it.
enum { SHORT_CALL_NS = 2000 };

void tally_add(struct tally *tally, const struct window windows[SIDES]) {
  for (enum measure measure = 0; measure < MEASURES; measure++) {
    tally->pairs[measure] = reserve(tally->pairs[measure], &tally->capacities[measure],
                                    tally->count + 1, sizeof(struct pair));
    struct pair *pair = &tally->pairs[measure][tally->count];
    for (enum side side = OFF; side < SIDES; side++) {
      const struct window *window = &windows[side];
      const uint64_t amounts[MEASURES] = {window->ns, window->calls_ns, window->cpu_ns};
      pair->amount[side] = (double)amounts[measure];
      pair->base[side] = (double)window->calls;
    }
  }
  tally->count++;
  tally->calls += windows[OFF].calls + windows[ON].calls;
  tail_add_pair(&tally->tail, (const uint64_t *[]){windows[OFF].durations, windows[ON].durations});
}

struct estimate tally_slowdown(const struct tally *tally) {
  return estimate_change(tally->pairs[BY_CLOCK], tally->count);
}

static void add_notes(const struct estimate estimates[MEASURES], const struct estimate *p99,
                      json_t *findings) {
  double cores = estimates[BY_CPU].level[OFF] / estimates[BY_CLOCK].level[OFF];
  if (cores < 0.7) {
    findings_add(findings, "notes",
                 "The program used %.0f%% of a core. If its work comes at a set pace, the slowdown "
                 "must be 0: go by the mean call and p99.",
                 100 * cores);
  }
  if (estimates[BY_CPU].level[OFF] < SHORT_CALL_NS) {
    findings_add(
        findings, "notes",
        "The method is so short that counting it dilutes the result. Choose a longer one.");
  }
  if (!p99->is_known) {
    findings_add(findings, "notes",
                 "p99 needs %s calls with the agent on, and as many with it off.",
                 human_count(FEWEST_TAIL_CALLS).text);
  }
}

static void add_unseen(const struct options *options, json_t *findings) {
  const struct {
    bool applies;
    const char *sentence;
  } rows[] = {
      {true,
       "The cost of the agent merely being loaded, and of start-up. Whole runs, without "
       "--progress, include both."},
      {true, "The cost of the probes that count the method, which stay in while the rest is off."},
      {options->live, "What following objects for longer than a window adds to collections."},
      {trial_switching(options) == SWITCH_CODE,
       "Code that the JIT takes longer than a window to compile anew. --window gives it more "
       "time."},
      {options->budget_ppm != 0,
       "What --budget does in real use: here the agent sees its cost spread over twice the time."},
  };
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    if (rows[i].applies) findings_add(findings, "unseen", "%s", rows[i].sentence);
  }
}

void tally_report(const struct tally *tally, const struct options *options, json_t *findings) {
  static const char *const keys[MEASURES] = {"slowdown_percent", "mean_percent", "cpu_percent"};
  struct estimate estimates[MEASURES], p99 = tail_change(&tally->tail);
  for (enum measure measure = 0; measure < MEASURES; measure++) {
    estimates[measure] = estimate_change(tally->pairs[measure], tally->count);
    json_object_set_new(findings, keys[measure], estimate_json(&estimates[measure]));
  }
  json_object_update_new(
      findings, json_pack("{so so so}", "p99_percent", estimate_json(&p99), "pairs",
                          json_from_count(tally->count), "calls", json_from_count(tally->calls)));
  add_notes(estimates, &p99, findings);
  add_unseen(options, findings);
}

void tally_release(struct tally *tally) {
  for (enum measure measure = 0; measure < MEASURES; measure++) free(tally->pairs[measure]);
}
