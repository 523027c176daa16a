// Turns a raw Java frame into the methods that it was running, inlined ones included.
// Any thread; every read is fault-safe.
#ifndef DUNLIN_AGENT_HOTSPOT_SCOPES_H
#define DUNLIN_AGENT_HOTSPOT_SCOPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/profile/model.h"

// Above the deepest inlining that method handles reach.
enum { MAX_SCOPES = 256 };

struct scope {
  uintptr_t method;
  uint16_t bci;
  enum frame_kind kind;
};

// `words` starts with a RAW_COMPILED, RAW_COMPILED_EDGE or RAW_INTERPRETED frame.
// Gives the scopes, innermost first, or 0 when the frame's code or class has gone.
size_t scopes_of(const uint64_t *words, struct scope scopes[MAX_SCOPES]);

// Whether all that was read through `scope` so far was read from living metadata.
bool scope_still_holds(const uint64_t *words, const struct scope *scope);

#endif
