// The methods that have been given an id, from the time that timing is switched on until it is off.
// A method is known by its class's name, its own and its descriptor, so the copies of a class in
// many loaders, and a class that is rewritten again, share their ids.
//
// Invariants: rows are only added, and a row's class, name and descriptor never change. An id has
// the table's epoch above its index, so code that was rewritten for an earlier table cannot count
// into this one. Progress: every call ends in a bounded number of steps, and none takes a lock.
// Callers: create and destroy with no other call running; the rest from any number of threads, but
// not from a signal handler.
#ifndef DUNLIN_AGENT_CALLS_METHODS_H
#define DUNLIN_AGENT_CALLS_METHODS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/base/text.h"
#include "lockfree/quota.h"

enum { METHOD_INDEX_BITS = 20, METHOD_EPOCHS = 1 << 10 };

// In the class file's spelling.
struct method_names {
  struct text holder, name, descriptor, source_file;
};

struct method {
  // What no thread had room for.
  _Atomic(int64_t) stray_calls, stray_ns;
  _Atomic(uint32_t) delegate;  // the index of the constructor that it calls first, or 0
  _Atomic(uint32_t) first_line;
  _Atomic(uint32_t) plan;  // the latest that gave it probes
  // The background thread's.
  uint32_t frame, generation;
};

struct methods;

// Takes no more than `memory`, and pays for it from `quota` as it fills. NULL on failure.
struct methods *methods_create(uint32_t epoch, size_t memory, struct quota *quota);
void methods_destroy(struct methods *methods);

// Finds or adds, and gives the id. 0 when the table is full. A source file may be told later.
uint32_t methods_add(struct methods *methods, const struct method_names *names);

// The same for a table of no more than `limit` rows, which gives the index.
uint32_t methods_add_up_to(struct methods *methods, const struct method_names *names,
                           uint32_t limit);

static inline uint32_t method_index(uint32_t id) {
  return id & ((1U << METHOD_INDEX_BITS) - 1);
}

// Indexes run from 1 to methods_count. NULL for any other, and for a row that is not finished.
struct method *methods_at(const struct methods *methods, uint32_t index);
uint32_t methods_count(const struct methods *methods);

struct method_names method_names_of(const struct method *method);

#endif
