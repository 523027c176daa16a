// Makes a sheet's tree smaller. What a node loses of its callees goes to one child of it, whose
// frame is `mark`, so no total of a node that stays changes.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_FOLD_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_FOLD_H

#include "tools/dunlin/page/sheet.h"

// Keeps this share, below 1, of the nodes: those with most of any value. False if none was left.
bool fold_lightest(struct sheet *sheet, uint32_t mark, double kept_share);

// Keeps the nodes that have this much of one value.
void fold_below(struct sheet *sheet, uint32_t mark, int value, double percent);

// How much of a value has been folded. Negative when there is no such mark.
double folded_percent(const struct sheet *sheet, uint32_t mark, int value);

#endif
