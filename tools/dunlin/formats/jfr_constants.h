// Turns a segment's threads and stacks into the constants of a Flight Recorder file. A key is good
// for the chunk in which it was given, and the file's draft must be empty at each call.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_CONSTANTS_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_CONSTANTS_H

#include "agent/recording/reader.h"
#include "tools/dunlin/formats/jfr_file.h"
#include "tools/dunlin/query/events.h"

// The first is async-profiler's mark of a CPU sample, by which its converter tells them from
// wall's.
enum jfr_state { JFR_ON_CPU, JFR_RUNNABLE, JFR_SLEEPING, JFR_BLOCKED, JFR_IN_IO, JFR_STATES };

static inline enum jfr_state jfr_state_of(const struct sample *sample) {
  if (sample->event != EVENT_WALL) return JFR_ON_CPU;
  return (enum jfr_state)(JFR_RUNNABLE + wall_row_of(sample->values[WALL_STATE]) -
                          WALL_ROW_RUNNING);
}

struct jfr_constants {
  struct jfr_file *file;
  const struct segment *segment;
  uint64_t run_id;
  uint32_t run;          // from 1
  struct id_map owners;  // by tid: the first run that had it
  uint32_t group_count;
  struct id_map groups;  // by the hash of a name: the number of such a thread without a tid
  struct jfr_key *threads, *methods, *stacks, *classes;  // by thread, frame, context and function
  struct builder name;
};

struct jfr_constants jfr_constants_create(struct jfr_file *file);

// The segment must stay for as long as its samples are asked about.
void jfr_constants_enter(struct jfr_constants *constants, const struct segment *segment);

// Each chunk needs these once.
void jfr_add_fixed_constants(struct jfr_file *file);

struct jfr_place {
  uint32_t thread, stack;
  uint32_t type;  // of the object or the lock, which is no frame here; 0 if unknown
};

struct jfr_place jfr_place_of(struct jfr_constants *constants, const struct sample *sample);

void jfr_constants_release(struct jfr_constants *constants);

#endif
