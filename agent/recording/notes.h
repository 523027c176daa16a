// A run's notes, held until a write that has them succeeds. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_NOTES_H
#define DUNLIN_AGENT_RECORDING_NOTES_H

#include "agent/recording/block_writer.h"

enum {
  MAX_WAITING_NOTES = 32,
  MAX_NOTE_BYTES = 500,  // a longer text is cut
};

struct waiting_note {
  uint64_t time_ms;
  uint32_t size;
  char text[MAX_NOTE_BYTES];
};

// Zero is empty. A ring of the notes numbered from `first` up to `end`.
struct notes {
  struct waiting_note ring[MAX_WAITING_NOTES];
  uint64_t first;
  uint64_t end;
  uint64_t dropped;
};

// When full it drops the oldest, since the latest tell what is in force.
void notes_add(struct notes *notes, uint64_t time_ns, const char *text);

void note_encode(uint64_t time_ms, struct text text, struct block_writer *writer);
void notes_encode(const struct notes *notes, struct block_writer *writer);

// 0 when none is waiting.
static inline uint64_t notes_latest_ms(const struct notes *notes) {
  return notes->end > notes->first ? notes->ring[(notes->end - 1) % MAX_WAITING_NOTES].time_ms : 0;
}

static inline void notes_clear(struct notes *notes) {
  notes->first = notes->end;
}

static inline bool notes_are_crowded(const struct notes *notes) {
  return notes->end - notes->first >= MAX_WAITING_NOTES / 2;
}

#endif
