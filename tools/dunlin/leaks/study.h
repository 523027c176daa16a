// All that is found out about one run.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_STUDY_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_STUDY_H

#include "tools/dunlin/leaks/replay.h"
#include "tools/dunlin/leaks/suspects.h"

// The longest stretch of the range for which `live` or `nativemem` was on.
struct following {
  struct range longest, current;  // empty when it never was
  uint64_t interval;              // the largest; 1 when exact
  struct builder note;            // the agent's, on why it was off or reduced
};

struct study {
  uint64_t run_id;
  json_t *identity;
  struct following following[SIDES];
  struct replay replay;
  struct suspects suspects;
  struct suspects unconfirmed;  // which may hold only garbage in the old generation
};

static inline uint64_t length_of(struct range range) {
  return range.to_ns - range.from_ns;
}

static inline bool study_follows(const struct study *study, enum side side) {
  return length_of(study->replay.sites[side].range) > 0;
}

// Sets `runs` to an array with each run's findings, as docs/memory.md describes them.
enum status study_recording(struct recording *recording, const struct query *query, json_t **runs);

#endif
