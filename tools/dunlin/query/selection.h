// What a reader should know of the requests that a query chose.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SELECTION_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SELECTION_H

#include "tools/dunlin/query/profile.h"

// `p99.9` or `50.0 ms`.
struct phrase selection_threshold(const struct span_selectors *selectors);

// Gives a line for each of the names with the most requests, and one for each thing amiss.
void selection_tell(const struct profile *profile, void (*tell)(void *state, struct text line),
                    void *state);

// JSON's null when the query chooses no requests.
json_t *selection_json(const struct profile *profile);

// Says on standard error why nothing was chosen, if a selector of requests is the reason.
bool selection_explain_emptiness(const struct profile *profile);

#endif
