// Divides a request's duration among its causes. What was measured exactly comes first: GC pauses,
// then waits for locks. Samples say how the rest divides, but not how long it is.
#ifndef DUNLIN_TOOLS_DUNLIN_REQUESTS_SPLIT_H
#define DUNLIN_TOOLS_DUNLIN_REQUESTS_SPLIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum clue_kind {
  CLUE_CPU,
  CLUE_LOCK,
  CLUE_RUNNING,  // this and the rest are wall samples
  CLUE_SLEEPING,
  CLUE_BLOCKED,
  CLUE_IN_IO,
  CLUE_PAUSED,
  CLUE_KINDS
};

struct clue {
  enum clue_kind kind;
  uint32_t spot;
  bool is_elsewhere;  // on another thread than the one on which the request ended
  uint64_t ns;        // without GC pauses, if it is a wait
};

// What the samples say of one request. Start from zero, and free `clues`.
struct evidence {
  struct clue *clues;
  size_t count, capacity;
  uint64_t samples, lock_waits;
  uint64_t cpu_step_ns;  // what one sample stands for; 0 if there was no such sampling
  uint64_t wall_step_ns;
  bool has_lock_events;  // whether they were being recorded
};

void evidence_add(struct evidence *evidence, struct clue clue);

enum cause_kind {
  CAUSE_CPU,
  CAUSE_LOCK,
  CAUSE_GC,
  CAUSE_SLEEP,  // this and the rest are other waiting
  CAUSE_IO,
  CAUSE_CORE,  // ready to run, but not running
  CAUSE_HELD,  // by the JVM, but not for a collection
  CAUSE_UNKNOWN,
  CAUSE_KINDS
};

struct cause {
  enum cause_kind kind;
  uint32_t spot;
  uint64_t ns;
};

// For qsort: the longest first.
int cause_compare(const void *left, const void *right);

enum { PART_OTHER = CAUSE_SLEEP, PARTS };

// Both the causes and the parts add up to the duration. Free `causes`.
struct split {
  struct cause *causes;  // the longest first
  size_t count, capacity;
  uint64_t parts_ns[PARTS];  // the first three kinds of cause, then all the others
};

struct split split_request(const struct evidence *evidence, uint64_t duration_ns,
                           uint64_t paused_ns);

#endif
