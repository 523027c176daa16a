// Keeps the mappings' sites in step with the address space. For the background thread.
#ifndef DUNLIN_AGENT_NATIVEMEM_MAPPINGS_H
#define DUNLIN_AGENT_NATIVEMEM_MAPPINGS_H

#include "agent/nativemem/tracker.h"

// Applies the changes that the hooks have noted.
void mappings_catch_up(struct tracker *tracker);

// Adds what is not resident to the sites' `absent_bytes`, and forgets what was unmapped unseen.
void mappings_measure(struct tracker *tracker);

#endif
