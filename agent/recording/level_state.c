#include "agent/recording/level_state.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/recording/format.h"

bool level_state_update(struct level_state *state, const struct sample *sample) {
  uint64_t key = sample->values[LEVEL_KEY];
  if (!event_is_level(sample->event) || !key || key > MAX_LEVELS) return true;
  if (key > state->count) {
    size_t count = MIN(MAX(key, 2 * state->count), MAX_LEVELS);
    struct sample *levels = realloc(state->levels, count * sizeof *levels);
    if (!levels) return false;
    memset(levels + state->count, 0, (count - state->count) * sizeof *levels);
    *state = (struct level_state){levels, count};
  }
  state->levels[key - 1] = level_has_ended(sample) ? (struct sample){0} : *sample;
  return true;
}

size_t level_state_limit(void) {
  return MAX_LEVELS;
}

void level_state_release(struct level_state *state) {
  free(state->levels);
  *state = (struct level_state){0};
}
