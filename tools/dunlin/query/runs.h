// Facts about the run that a segment belongs to.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_RUNS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_RUNS_H

#include "agent/recording/reader.h"
#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/memory.h"

// This many digits of a run's id tell it apart, and are more than any pid has.
enum { SHORT_RUN_ID = 8 };

struct phrase run_id_spell(uint64_t id);

static inline struct phrase run_id(const struct segment *segment) {
  return run_id_spell(segment->identity.run_id);
}

// Empty, with a NUL after it, when absent.
struct text run_property(const struct segment *segment, const char *key);

// 0 when absent.
uint64_t run_number(const struct segment *segment, const char *key);
uint64_t revision_number(const struct revision *revision, const char *key);
uint64_t run_counter(const struct segment *segment, const char *name);

// `shop (pid 41, run 09f3a1c2)`
void run_add_name(struct builder *name, const struct segment *segment);

// The counters that add up to the agent's whole cost. Ends with NULL.
extern const char *const cost_counters[];

// Whether any `lost.` counter is above zero.
bool run_has_losses(const struct segment *segment);

#endif
