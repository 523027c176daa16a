// Counts every object by class, creator and GC number, in its thread's own table. The background
// thread moves those counts to the site table, where an object that finds no room goes at once.
#ifndef DUNLIN_AGENT_ALLOC_EXACT_H
#define DUNLIN_AGENT_ALLOC_EXACT_H

#include "agent/alloc/capturing.h"

// In the callback, inside the gate.
void exact_count(const struct allocation *allocation, const struct source_setting *setting);

// What a key of the thread's table stands for.
struct site_key exact_site_of(struct count_key key, uint64_t *latest_pause);

#endif
