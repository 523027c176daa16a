// The result, as JSON (docs/overhead.md) and for people.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_FINDINGS_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_FINDINGS_H

#include "tools/dunlin/overhead/estimate.h"
#include "tools/dunlin/overhead/plan.h"
#include "tools/dunlin/support/json.h"

// `estimate`, `low` and `high` in percent, `within_noise`, and the levels `off` and `on`. Or null.
json_t *estimate_json(const struct estimate *estimate);

// Adds a sentence to the findings' list with this key.
__attribute__((format(printf, 3, 4))) void findings_add(json_t *findings, const char *key,
                                                        const char *format, ...);

void findings_write(FILE *out, const json_t *findings);

// Whether it is time to tell how far the measurement has come: each second on a terminal, and less
// often elsewhere.
bool findings_are_due(const struct overhead_plan *plan);

// `so_far` may be unknown.
void findings_tell(const struct overhead_plan *plan, const char *doing, struct estimate so_far);

#endif
