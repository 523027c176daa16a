// Makes a ledger from the samples of a run that has none, as its agent would have.
#ifndef DUNLIN_TOOLS_DUNLIN_METRICS_RECOUNT_H
#define DUNLIN_TOOLS_DUNLIN_METRICS_RECOUNT_H

#include "tools/dunlin/metrics/named.h"

struct run_ledger;

// Whether its totals tell of samples that belong in a ledger, and it has none.
bool segment_lacks_ledger(const struct segment *segment);

struct run_ledger *recount_create(void);

// Uses up the segment's samples and histograms.
void recount_add(struct run_ledger *ledger, struct segment *segment, struct named *named);

void recount_free(struct run_ledger *ledger);

#endif
