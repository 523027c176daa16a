// Turns the samples of a segment into evidence about the requests that they fell in.
#ifndef DUNLIN_TOOLS_DUNLIN_REQUESTS_CLUES_H
#define DUNLIN_TOOLS_DUNLIN_REQUESTS_CLUES_H

#include "tools/dunlin/query/span_table.h"
#include "tools/dunlin/requests/split.h"
#include "tools/dunlin/requests/spots.h"

// Set `spots`, and zero the rest.
struct clue_reader {
  struct spots *spots;
  const struct segment *segment;
  uint64_t run_id;
  struct range *pauses;  // of this segment and the one before, in the order of time
  size_t pause_count, pause_capacity, earlier_pauses;
  struct sampling *samplings;  // for each revision
};

// Rewinds the segment.
void clue_reader_enter(struct clue_reader *reader, struct segment *segment);

static inline bool sample_is_clue(const struct sample *sample) {
  return sample->span != 0 &&
         (sample->event == EVENT_CPU || sample->event == EVENT_WALL || sample->event == EVENT_LOCK);
}

// `name` is the symbol of the request's name.
void clue_reader_add(struct clue_reader *reader, const struct sample *sample,
                     const struct kept_span *request, uint32_t name, struct evidence *evidence);

void clue_reader_release(struct clue_reader *reader);

#endif
