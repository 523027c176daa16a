// A page's data as tools/viewer/data.ts decodes it, before it is compressed.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_ENCODE_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_ENCODE_H

#include "tools/dunlin/page/content.h"

// Free the result's bytes.
struct builder page_encode(const struct web_page *page, json_t *notes);

#endif
