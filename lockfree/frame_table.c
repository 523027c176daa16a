// The owner runs with cold caches, so the table is a log that is only appended to:
//
//   index | entry stack frames... | entry | entry stack frames... | ...
//
// An entry is a sample. The stack follows the first entry that has it, and later ones point back.
// Only frames cross from one block to the next.
#include "lockfree/frame_table.h"

#include <assert.h>
#include <string.h>

#include "lockfree/handover.h"

enum {
  BLOCK_SPACE = FRAME_TABLE_BLOCK_SIZE - sizeof(void *),
  BUCKET_COUNT = 29,  // fills the index's fourth cache line
  MAX_PROBES = 8,     // keeps an add short when the merger is late; a miss only costs space
};

struct block {
  struct block *next;
  unsigned char space[BLOCK_SPACE];
};

struct cursor {
  struct block *block;
  size_t offset;
};

struct stack {
  uint32_t hash;
  uint32_t id;  // the merger's
  size_t frame_count;
  struct stack *older;  // in the same bucket
  struct block *block;  // that holds this header
};

struct entry {
  struct frame_sample sample;
  struct stack *stack;
};

// Opens the first block.
struct index {
  struct cursor end;
  struct stack *buckets[BUCKET_COUNT];
};

static_assert(sizeof(struct block) == FRAME_TABLE_BLOCK_SIZE, "a block fills a pool block");

static struct index *index_of(struct block *first) {
  return (struct index *)first->space;
}

static void *address_of(struct cursor cursor) {
  return cursor.block->space + cursor.offset;
}

// How many of `wanted` bytes fit in the cursor's block.
static size_t span_at(struct cursor cursor, size_t wanted) {
  size_t room = BLOCK_SPACE - cursor.offset;
  return wanted < room ? wanted : room;
}

static bool entry_fits(struct cursor cursor) {
  return cursor.offset + sizeof(struct entry) + sizeof(struct stack) <= BLOCK_SPACE;
}

static struct cursor next_block(struct cursor cursor) {
  return (struct cursor){cursor.block->next, 0};
}

static struct cursor frames_of(const struct stack *stack) {
  return (struct cursor){stack->block,
                         (size_t)((const unsigned char *)(stack + 1) - stack->block->space)};
}

static void give_chain(struct pool *blocks, struct block *block) {
  while (block) {
    struct block *next = block->next;
    pool_give(blocks, block);
    block = next;
  }
}

// Stacks are compared in full, so a weak hash will do. Unlike a library's, it pulls no code or
// tables into the cache.
static uint32_t hash_frames(const uint64_t *frames, size_t frame_count) {
  uint64_t hash = frame_count;
  for (size_t i = 0; i < frame_count; i++) {
    hash = ((hash << 5 | hash >> 59) ^ frames[i]) * UINT64_C(0x9e3779b97f4a7c15);
  }
  return (uint32_t)(hash >> 32);
}

static bool has_frames(const struct stack *stack, const uint64_t *frames, size_t frame_count) {
  if (stack->frame_count != frame_count) return false;
  size_t size = frame_count * sizeof *frames;
  struct cursor at = frames_of(stack);
  for (size_t done = 0; done < size; at = next_block(at)) {
    size_t span = span_at(at, size - done);
    if (memcmp(address_of(at), (const char *)frames + done, span) != 0) return false;
    done += span;
  }
  return true;
}

static struct stack *find_stack(struct stack *stack, uint32_t hash, const uint64_t *frames,
                                size_t frame_count) {
  for (int probes = 0; stack && probes < MAX_PROBES; probes++, stack = stack->older) {
    if (stack->hash == hash && has_frames(stack, frames, frame_count)) return stack;
  }
  return NULL;
}

static struct block *take_block(struct pool *blocks) {
  struct block *block = pool_take(blocks);
  if (block) block->next = NULL;
  return block;
}

static bool extend(struct cursor *end, struct pool *blocks) {
  end->block->next = take_block(blocks);
  *end = next_block(*end);
  return end->block != NULL;
}

static bool write_frames(struct cursor *end, struct pool *blocks, const uint64_t *frames,
                         size_t frame_count) {
  size_t size = frame_count * sizeof *frames;
  for (size_t done = 0; done < size;) {
    if (end->offset == BLOCK_SPACE && !extend(end, blocks)) return false;
    size_t span = span_at(*end, size - done);
    memcpy(address_of(*end), (const char *)frames + done, span);
    end->offset += span;
    done += span;
  }
  return true;
}

// On failure the index is unchanged, but blocks may be chained past its end.
static bool append(struct index *index, struct pool *blocks, const uint64_t *frames,
                   size_t frame_count, const struct frame_sample *sample) {
  struct cursor end = index->end;
  if (!entry_fits(end) && !extend(&end, blocks)) return false;
  struct entry *entry = address_of(end);
  entry->sample = *sample;
  end.offset += sizeof *entry;

  uint32_t hash = hash_frames(frames, frame_count);
  struct stack **bucket = &index->buckets[hash % BUCKET_COUNT];
  entry->stack = find_stack(*bucket, hash, frames, frame_count);
  if (!entry->stack) {
    entry->stack = address_of(end);
    *entry->stack = (struct stack){
        .hash = hash, .frame_count = frame_count, .older = *bucket, .block = end.block};
    end.offset += sizeof(struct stack);
    if (!write_frames(&end, blocks, frames, frame_count)) return false;
    *bucket = entry->stack;
  }
  index->end = end;
  return true;
}

static struct block *start_chain(struct pool *blocks) {
  struct block *first = take_block(blocks);
  if (first) *index_of(first) = (struct index){.end = {first, sizeof(struct index)}};
  return first;
}

// Gives back what a failed append took. Returns the chain, or NULL if it had no entry.
static struct block *trim_chain(struct block *first, struct pool *blocks) {
  struct cursor end = index_of(first)->end;
  if (end.block == first && end.offset == sizeof(struct index)) {
    give_chain(blocks, first);
    return NULL;
  }
  give_chain(blocks, end.block->next);
  end.block->next = NULL;
  return first;
}

bool frame_table_add(struct frame_table *table, struct pool *blocks, const uint64_t *frames,
                     size_t frame_count, const struct frame_sample *sample) {
  void *first;
  if (!handover_open(&table->current, &first)) return false;
  if (!first) first = start_chain(blocks);
  bool added = first && append(index_of(first), blocks, frames, frame_count, sample);
  if (first && !added) first = trim_chain(first, blocks);
  handover_close(&table->current, first);
  return added;
}

// Returns the place after the frames.
static struct cursor read_frames(const struct stack *stack, uint64_t *frames) {
  size_t size = stack->frame_count * sizeof *frames;
  struct cursor at = frames_of(stack);
  for (size_t done = 0; done < size;) {
    if (at.offset == BLOCK_SPACE) at = next_block(at);
    size_t span = span_at(at, size - done);
    memcpy((char *)frames + done, address_of(at), span);
    at.offset += span;
    done += span;
  }
  return at;
}

static void visit_chain(struct block *first, const struct frame_table_visitor *visitor) {
  struct cursor end = index_of(first)->end;
  struct cursor at = {first, sizeof(struct index)};
  while (at.block != end.block || at.offset != end.offset) {
    if (!entry_fits(at)) at = next_block(at);
    const struct entry *entry = address_of(at);
    struct stack *stack = entry->stack;
    at.offset += sizeof *entry;
    if (stack == address_of(at)) {
      at = read_frames(stack, visitor->scratch);
      stack->id = visitor->stack(visitor->context, visitor->scratch, stack->frame_count);
    }
    visitor->sample(visitor->context, stack->id, &entry->sample);
  }
}

bool frame_table_merge(struct frame_table *table, struct pool *blocks,
                       const struct frame_table_visitor *visitor) {
  void *first;
  if (!handover_peek(&table->current, &first)) return false;
  if (!first) return true;
  if (!handover_take(&table->current, first)) return false;
  visit_chain(first, visitor);
  give_chain(blocks, first);
  return true;
}
