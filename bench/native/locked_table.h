// The classic site table, for comparison: chains that move a hit to the front, under one mutex.
// There is one, and it lasts until the process ends.
#ifndef DUNLIN_BENCH_NATIVE_LOCKED_TABLE_H
#define DUNLIN_BENCH_NATIVE_LOCKED_TABLE_H

#include "lockfree/site_table.h"

// Keeps the pointers in `key`.
void locked_table_count(const struct site_key *key, struct site_totals amount);

uint64_t locked_table_objects(void);

#endif
