// What a page says beside its profiles.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_FACTS_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_FACTS_H

#include "tools/dunlin/page/content.h"

// The selectors that narrow or shape the stacks, as flags. The range is told by itself.
json_t *facts_of_selectors(const struct query *query, const struct scope *scope);

// Sets the title and the info from what info_collect gives, and releases that.
void facts_take_info(struct web_page *page, json_t *info);

enum status facts_add_leaks(struct web_page *page, struct recording *recording);

#endif
