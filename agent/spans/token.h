// What a span's entry probe hands to the other probes of its call.
#ifndef DUNLIN_AGENT_SPANS_TOKEN_H
#define DUNLIN_AGENT_SPANS_TOKEN_H

#include <stdbool.h>
#include <stdint.h>

// A token is a handle with TOKEN_OF_SPAN. A call that is too deep, or finds no slot, gets a bare
// one instead, which holds only what its count needs.
static const uint64_t TOKEN_OF_SPAN = UINT64_C(1) << 63;
static const uint64_t TOKEN_BARE = UINT64_C(1) << 62;
static const uint64_t TOKEN_WITH_CARGO = UINT64_C(1) << 61;

// Stands for a call's place on a virtual thread's stack, which moves. No frame shrinks by as much
// as SURELY_SHALLOWER when it is compiled.
enum { SURELY_SHALLOWER = 64 << 10, VIRTUAL_PLACE = SURELY_SHALLOWER + 1 };

static inline bool is_span_token(uint64_t token) {
  return token & TOKEN_OF_SPAN;
}

static inline bool token_has_cargo(uint64_t token) {
  return token & TOKEN_WITH_CARGO;
}

#endif
