// The timed calls that one thread, virtual or not, is in.
//
// Invariants: only the owner changes a stack, and its version is odd meanwhile, so the collector
// can tell whether what it read belongs together. Stacks and chunks have a pool each, so a stale
// link leads to memory of the right type, and a stack's version goes on counting when it is reused.
// Progress: wait-free.
// Callers: init and release with no other call running; create and destroy from any number of
// threads; the rest from the owner, unless it says otherwise.
#ifndef DUNLIN_AGENT_CALLS_SHADOW_STACK_H
#define DUNLIN_AGENT_CALLS_SHADOW_STACK_H

#include "agent/calls/methods.h"
#include "agent/calls/shorthand.h"
#include "lockfree/metered_pool.h"

// A frame is one word: the low bits of its start, a flag, and its method's index.
enum {
  FRAME_DELEGATING = 1 << METHOD_INDEX_BITS,  // in `super(…)` or `this(…)`, or thrown out of it
  FRAME_START_SHIFT = METHOD_INDEX_BITS + 1,
  STACK_DEPTH_BITS = 24,
};

// A chunk is a word of links, the previous chunk above the next, and seven frames.
enum { STACK_CHUNK_SIZE = 64, STACK_WORD = 8 };

struct shadow_stack {
  _Atomic(uint64_t) virtual_thread;  // its id, or 0 for a carrier's own; see stack_index.h
  _Atomic(int64_t) stamp, paused;    // as of the latest probe
  _Atomic(uint64_t) claim;           // see running.h
  int64_t probe_ns;                  // what the probes have cost this thread
  _Atomic(uint32_t) version, depth;
  _Atomic(uint32_t) first_chunk;
  _Atomic(uint32_t) top;  // the top frame's offset; the first chunk's when there is none
  uint32_t entry;         // its place in the index
};

struct stack_store {
  struct metered_pool stacks, chunks;
};

bool stack_store_init(struct stack_store *store, size_t memory, struct quota *quota);
void stack_store_release(struct stack_store *store);

// NULL when there is no room.
struct shadow_stack *shadow_stack_create(struct stack_store *store);
void shadow_stack_destroy(struct shadow_stack *stack, struct stack_store *store);

// Gives back all chunks but the first, of an empty stack.
void shadow_stack_shrink(struct shadow_stack *stack, struct stack_store *store);

static inline void shadow_stack_open(struct shadow_stack *stack) {
  POKE(stack->version, PEEK(stack->version) + 1);
  // Release: pairs with the acquire fence in running.c.
  atomic_thread_fence(memory_order_release);
}

static inline uint32_t shadow_stack_close(struct shadow_stack *stack) {
  uint32_t version = PEEK(stack->version) + 1;
  // Release: pairs with the acquire in running.c.
  atomic_store_explicit(&stack->version, version, memory_order_release);
  return version;
}

// For the collector too.
static inline _Atomic(uint64_t) *stack_word(const struct stack_store *store, uint32_t offset) {
  return (_Atomic(uint64_t) *)metered_pool_at(&store->chunks, offset);
}

// For the collector too. The place of the frame above `offset`, or 0 when its chunk is not there.
static inline uint32_t stack_above(const struct stack_store *store, uint32_t offset) {
  uint32_t above = offset + STACK_WORD;
  if (above % STACK_CHUNK_SIZE) return above;
  uint32_t next = (uint32_t)PEEK(*stack_word(store, above - STACK_CHUNK_SIZE));
  return next ? next + STACK_WORD : 0;
}

static inline uint64_t shadow_stack_top(const struct shadow_stack *stack,
                                        const struct stack_store *store) {
  return PEEK(*stack_word(store, PEEK(stack->top)));
}

// The place of a new frame in a new chunk, or 0.
uint32_t shadow_stack_grow(struct shadow_stack *stack, struct stack_store *store);

static inline bool shadow_stack_push(struct shadow_stack *stack, struct stack_store *store,
                                     uint64_t frame) {
  uint32_t top = stack_above(store, PEEK(stack->top));
  if (__builtin_expect(!top, 0) && !(top = shadow_stack_grow(stack, store))) return false;
  POKE(*stack_word(store, top), frame);
  POKE(stack->top, top);
  POKE(stack->depth, PEEK(stack->depth) + 1);
  return true;
}

static inline void shadow_stack_pop(struct shadow_stack *stack, const struct stack_store *store) {
  uint32_t top = PEEK(stack->top) - STACK_WORD;
  uint32_t depth = PEEK(stack->depth) - 1;
  if (top % STACK_CHUNK_SIZE == 0 && depth) {
    top = (uint32_t)(PEEK(*stack_word(store, top)) >> 32) + STACK_CHUNK_SIZE - STACK_WORD;
  }
  POKE(stack->top, top);
  POKE(stack->depth, depth);
}

#endif
