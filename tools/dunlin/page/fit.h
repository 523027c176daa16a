// Keeps a page within its limits. It gives up detail in the order in which a reader misses it
// least, and never changes a total.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_FIT_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_FIT_H

#include "tools/dunlin/page/content.h"

// All of these change the ids of nodes and threads.
void page_fit(struct web_page *page);

// Only once the page is well past its limits, which makes for little work while it grows.
void page_fit_if_large(struct web_page *page);

// Brings it to this share of its present size. False if it is as small as it can be.
bool page_shrink(struct web_page *page, double share);

// Adds a note for each thing that was given up.
void page_tell_losses(const struct web_page *page, json_t *notes);

#endif
