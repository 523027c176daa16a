#include "agent/calls/shadow_stack.h"

enum { STACK_SIZE = 64 };
_Static_assert(sizeof(struct shadow_stack) <= STACK_SIZE, "a stack's head is one cache line");

bool stack_store_init(struct stack_store *store, size_t memory, struct quota *quota) {
  return metered_pool_init(&store->stacks, STACK_SIZE, memory / 2, quota) &&
         metered_pool_init(&store->chunks, STACK_CHUNK_SIZE, memory, quota);
}

void stack_store_release(struct stack_store *store) {
  metered_pool_release(&store->stacks);
  metered_pool_release(&store->chunks);
}

static uint32_t chunk_after(struct stack_store *store, uint32_t previous) {
  uint32_t chunk = metered_pool_take(&store->chunks);
  if (chunk) POKE(*stack_word(store, chunk), (uint64_t)previous << 32);
  return chunk;
}

struct shadow_stack *shadow_stack_create(struct stack_store *store) {
  uint32_t offset = metered_pool_take(&store->stacks);
  uint32_t chunk = offset ? chunk_after(store, 0) : 0;
  if (!chunk) {
    if (offset) metered_pool_give(&store->stacks, offset);
    return NULL;
  }
  struct shadow_stack *stack = metered_pool_at(&store->stacks, offset);
  shadow_stack_open(stack);
  POKE(stack->first_chunk, chunk);
  POKE(stack->top, chunk);
  shadow_stack_close(stack);
  return stack;
}

void shadow_stack_shrink(struct shadow_stack *stack, struct stack_store *store) {
  _Atomic(uint64_t) *links = stack_word(store, PEEK(stack->first_chunk));
  for (uint32_t chunk = (uint32_t)PEEK(*links); chunk;) {
    uint32_t next = (uint32_t)PEEK(*stack_word(store, chunk));
    metered_pool_give(&store->chunks, chunk);
    chunk = next;
  }
  POKE(*links, 0);
}

void shadow_stack_destroy(struct shadow_stack *stack, struct stack_store *store) {
  if (!stack) return;
  shadow_stack_open(stack);
  POKE(stack->depth, 0);
  POKE(stack->virtual_thread, 0);
  POKE(stack->claim, (uint64_t)PEEK(stack->version) << 32);
  shadow_stack_shrink(stack, store);
  metered_pool_give(&store->chunks, PEEK(stack->first_chunk));
  shadow_stack_close(stack);
  metered_pool_give(&store->stacks, metered_pool_offset(&store->stacks, stack));
}

uint32_t shadow_stack_grow(struct shadow_stack *stack, struct stack_store *store) {
  if ((PEEK(stack->depth) + STACK_CHUNK_SIZE / STACK_WORD) >> STACK_DEPTH_BITS) return 0;
  uint32_t last = PEEK(stack->top) + STACK_WORD - STACK_CHUNK_SIZE;
  uint32_t chunk = chunk_after(store, last);
  if (!chunk) return 0;
  POKE(*stack_word(store, last), PEEK(*stack_word(store, last)) | chunk);
  return chunk + STACK_WORD;
}
