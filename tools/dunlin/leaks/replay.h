// Plays the levels of one run into its sites and its split, a segment at a time.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_REPLAY_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_REPLAY_H

#include "tools/dunlin/leaks/sites.h"
#include "tools/dunlin/leaks/split.h"
#include "tools/dunlin/query/recording.h"

enum side { SIDE_HEAP, SIDE_NATIVE, SIDES };

struct replay {
  const struct recording *recording;
  const struct query *query;
  struct range range;
  struct sites sites[SIDES];
  const char *last_paths[SIDES];  // of the segments that the sites' contexts are in
  struct split split;

  struct level_entry *levels;
  size_t level_count, level_capacity;
  struct id_map level_ids;  // by key
  uint32_t segments;
  uint64_t reading;     // the agent's number for the latest
  uint64_t reading_ns;  // 0 unless a reading is still coming in
};

// Each side's sites are followed for their own part of `range`, which may be empty.
void replay_start(struct replay *replay, const struct recording *recording,
                  const struct query *query, struct range range,
                  const struct range followed[SIDES]);

// `path` must outlast the replay.
void replay_segment(struct replay *replay, const char *path, struct segment *segment);

// Visits each heap object that is alive at the end.
void replay_each_object(const struct replay *replay,
                        void (*visit)(void *state, const struct holding *holding), void *state);

void replay_release(struct replay *replay);

#endif
