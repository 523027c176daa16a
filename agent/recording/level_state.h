// The levels of a segment at one moment. For the command, not for the agent: it uses malloc.
#ifndef DUNLIN_AGENT_RECORDING_LEVEL_STATE_H
#define DUNLIN_AGENT_RECORDING_LEVEL_STATE_H

#include "agent/recording/reader.h"

// All zero when empty. Level `key` is at `key - 1`, and one that is not there has no time.
struct level_state {
  struct sample *levels;
  size_t count;
};

static inline bool level_has_ended(const struct sample *sample) {
  uint64_t any = 0;
  for (int i = 0; i < LEVEL_VALUES; i++) any |= sample->values[i];
  return event_is_level(sample->event) && !any;
}

// Takes in a segment's next sample, in the order of reading. Ignores one that is no level, or whose
// key is past the limit. False when memory is short.
bool level_state_update(struct level_state *state, const struct sample *sample);

// The highest key that counts.
size_t level_state_limit(void);

void level_state_release(struct level_state *state);

#endif
