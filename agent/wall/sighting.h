// What a thread was doing at one moment.
#ifndef DUNLIN_AGENT_WALL_SIGHTING_H
#define DUNLIN_AGENT_WALL_SIGHTING_H

#include "agent/profile/model.h"
#include "agent/stack/raw_stack.h"

// Beside enum wall_state: it waits in the JVM, and its stack's names will tell what for.
enum { WALL_BY_NAMES = WALL_STATES };

struct sighting {
  struct raw_stack stack;
  uint64_t span;
  uint8_t state;
};

// Never 0.
static inline uint64_t sighting_stack_hash(const struct sighting *sighting) {
  uint64_t hash = sighting->stack.size;
  for (size_t i = 0; i < sighting->stack.size; i++) {
    hash = (hash ^ hash >> 32 ^ sighting->stack.words[i]) * UINT64_C(0x9e3779b97f4a7c15);
  }
  return hash | 1;
}

#endif
