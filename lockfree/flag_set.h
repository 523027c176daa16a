// A set of small integers that many threads add to and one thread drains.
//
// Invariant: every raise is followed by a visit, at the latest in the first drain that starts after
// it. Raises of one flag between two drains share a visit.
// Progress: wait-free on both sides.
// Callers: create and destroy outside signal handlers, with no other call running; raise from any
// number of threads and handlers; drain from one thread at a time.
#ifndef DUNLIN_LOCKFREE_FLAG_SET_H
#define DUNLIN_LOCKFREE_FLAG_SET_H

#include <stddef.h>

struct flag_set;

// For the integers below `capacity`. NULL on failure.
struct flag_set *flag_set_create(size_t capacity);
void flag_set_destroy(struct flag_set *set);

// Anywhere, a signal handler included; wait-free. Earlier writes are visible to the drainer.
void flag_set_raise(struct flag_set *set, size_t index);

// One thread. Lowers each raised flag, then visits it. A flag that is raised again meanwhile, by
// `visit` too, is left for the next drain.
void flag_set_drain(struct flag_set *set, void (*visit)(void *context, size_t index),
                    void *context);

#endif
