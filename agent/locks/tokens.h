// Keeps each thread's token from the start of its wait for a monitor to the end. The key is the
// Java thread's id, since a virtual thread may come back on another carrier.
//
// Invariant: a token is taken at most once, and only by its own key. The table is never unmapped.
// Progress: wait-free.
// Callers: take at any time, and put between waits_enter and waits_leave, one thread at a time for
// each key; open and release while waits is closed.
#ifndef DUNLIN_AGENT_LOCKS_TOKENS_H
#define DUNLIN_AGENT_LOCKS_TOKENS_H

#include <stdint.h>

#include "lockfree/quota.h"

// The caller settles the quota.
bool tokens_open(struct quota *quota, size_t memory);
void tokens_release(void);

// No key is 0. Gives the token that is left without a place: this one, the key's earlier one, or 0.
uint64_t tokens_put(uint64_t key, uint64_t token);

// 0 when there is none.
uint64_t tokens_take(uint64_t key);

#endif
