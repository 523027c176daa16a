#include "lockfree/ring.h"

#include <assert.h>
#include <ck_pr.h>

#include "lockfree/checking.h"
#include "lockfree/handover.h"

// ThreadSanitizer cannot see into ConcurrencyKit's assembly, so it gets the equivalent atomics.
#ifdef LOCKFREE_TSAN
#undef ck_pr_load_uint
#undef ck_pr_store_uint
#define ck_pr_load_uint(source) __atomic_load_n(source, __ATOMIC_ACQUIRE)
#define ck_pr_store_uint(target, value) __atomic_store_n(target, value, __ATOMIC_RELEASE)
#endif
#include <ck_ring.h>

CK_RING_PROTOTYPE(event, ring_event)

enum { SLOT_COUNT = 32 };  // the largest power of two that fits

struct ring_block {
  _Atomic(struct ring_block *) next;  // once set, the producer has left this block for good
  struct ck_ring ring;
  struct ring_event slots[SLOT_COUNT];
};

static_assert(sizeof(struct ring_block) <= RING_BLOCK_SIZE, "a ring fits a pool block");

static bool enqueue(struct ring_block *block, struct ring_event event) {
  return ck_ring_enqueue_spsc_event(&block->ring, block->slots, &event);
}

// Starts a ring with `event` after `last`, which is NULL when there is no chain.
static struct ring_block *extend(struct ring *ring, struct ring_block *last, struct pool *blocks,
                                 const struct ring_event *event) {
  struct ring_block *block = pool_take(blocks);
  if (!block) return NULL;
  atomic_init(&block->next, NULL);
  ck_ring_init(&block->ring, SLOT_COUNT);
  enqueue(block, *event);
  race_window();
  // `fresh` is free: the consumer cleared it before it took the previous chain's last block.
  atomic_store_explicit(last ? &last->next : &ring->fresh, block, memory_order_release);
  return block;
}

bool ring_push(struct ring *ring, struct pool *blocks, const struct ring_event *event) {
  void *last;
  if (!handover_open(&ring->current, &last)) return false;
  struct ring_block *written =
      last && enqueue(last, *event) ? last : extend(ring, last, blocks, event);
  handover_close(&ring->current, written ? written : last);
  return written != NULL;
}

static struct ring_block *next_of(struct ring_block *block) {
  return atomic_load_explicit(&block->next, memory_order_acquire);  // the release in extend
}

// Visits what the block holds now, and leaves what arrives meanwhile.
static void visit_block(struct ring_block *block,
                        void (*visit)(void *context, const struct ring_event *event),
                        void *context) {
  struct ring_event event;
  for (unsigned left = ck_ring_size(&block->ring);
       left > 0 && ck_ring_dequeue_spsc_event(&block->ring, block->slots, &event); left--) {
    visit(context, &event);
  }
}

bool ring_drain(struct ring *ring, struct pool *blocks,
                void (*visit)(void *context, const struct ring_event *event), void *context) {
  if (!ring->oldest) {
    // Acquires the release in extend.
    ring->oldest = atomic_exchange_explicit(&ring->fresh, NULL, memory_order_acquire);
  }
  if (!ring->oldest) {
    void *current;
    return handover_peek(&ring->current, &current) && !current;
  }

  // The end is fixed before any block goes back, so that a fast producer cannot keep us here.
  struct ring_block *last = ring->oldest;
  while (next_of(last)) last = next_of(last);
  bool taken = handover_take(&ring->current, last);

  while (ring->oldest != last) {
    struct ring_block *block = ring->oldest;
    visit_block(block, visit, context);
    ring->oldest = next_of(block);
    pool_give(blocks, block);
  }
  visit_block(last, visit, context);
  if (taken) {
    ring->oldest = NULL;
    pool_give(blocks, last);
  }
  return taken;
}
