// Reads one run from a place on, in stretches: whole flushes of one segment. Each sample that is in
// the folder comes in exactly one stretch, whatever its own time, and whenever it is written.
#ifndef DUNLIN_TOOLS_DUNLIN_FOLLOW_TRAIL_H
#define DUNLIN_TOOLS_DUNLIN_FOLLOW_TRAIL_H

#include "agent/recording/level_state.h"
#include "tools/dunlin/follow/roster.h"
#include "tools/dunlin/query/moment.h"

// Between two stretches. It may be kept on disk. All zero is the start of the run, and a sequence
// alone the start of that segment.
struct place {
  uint32_t sequence;
  uint64_t offset;   // in the segment's file
  uint64_t time_ns;  // the end of the stretch before it
};

// Set the first three, and zero the rest.
struct trail {
  struct place place;  // where the stretch starts
  bool keeps_levels;
  bool only_facts;  // see `struct reach`

  // NULL before a stretch has begun. It has the tables and facts so far, and only the stretch's
  // samples, histograms and spans.
  struct segment *segment;
  struct level_state levels;  // as of the stretch's end
  struct range missed;        // what was pruned or unreadable just before the stretch, if anything

  bool has_skipped;
  bool ends_segment;
  bool has_ended;
  uint64_t ended_bytes;  // the size of the last file then, or UINT64_MAX if it said so itself
};

enum trail_status {
  TRAIL_WAITING,  // the JVM may add to the stretch
  TRAIL_FULL,     // the stretch is whole, and more may be there already
  TRAIL_ENDED,    // the stretch is the run's last, unless a JVM that seemed dead writes again
  TRAIL_GONE,     // nothing is left from the place on
  TRAIL_BLOCKED,  // the next segment cannot be read for now, and `error` says why
};

// Lets the stretch grow, until it is `length_ns` long. `run` is from a roster that was refreshed
// within the last second or two, and may be NULL.
enum trail_status trail_advance(struct trail *trail, const struct run_files *run,
                                uint64_t length_ns, struct read_error *error);

// Whatever the status, a stretch may be there. A full one always is.
bool trail_has_stretch(const struct trail *trail);

struct range trail_range(const struct trail *trail);

// The first that lies in the stretch, or NULL.
const struct damage *trail_damage(const struct trail *trail);

// Moves the place past the stretch, and forgets it. The segment goes too once it is finished.
void trail_accept(struct trail *trail);

// Lets go of the memory and keeps the place, so the trail can go on from there.
void trail_release(struct trail *trail);

#endif
