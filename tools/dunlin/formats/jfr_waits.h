// A recording's sample of a lock may be several short waits, or a piece of a long one that an
// earlier sample has counted. The Flight Recorder has an event for each wait, so the pieces are
// joined, also from one segment to the next, and the rest is divided evenly. Those of virtual
// threads cannot be told apart, and stay pieces.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_WAITS_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_WAITS_H

#include "tools/dunlin/formats/jfr_constants.h"

// Set the first three, and zero the rest.
struct jfr_waits {
  struct jfr_constants *constants;
  void (*make_room)(void *state, uint64_t time_ns);  // may end the chunk
  void *state;

  struct sample *samples;  // of this segment
  size_t count, capacity;
  struct held_wait *held;  // the last at each place, which the next segment may prolong
  size_t held_count, held_capacity;
};

// For each segment, in this order. The chunk of the one before must still be open for the first
// two, and they are also how the last ends.
void jfr_waits_add(struct jfr_waits *waits, const struct sample *sample);
void jfr_waits_settle_held(struct jfr_waits *waits);
void jfr_waits_write(struct jfr_waits *waits);

void jfr_waits_release(struct jfr_waits *waits);

#endif
