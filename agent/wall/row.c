#include "agent/wall/row.h"

#include <sys/param.h>

#include "agent/wall/journal.h"
#include "agent/wall/pace.h"
#include "lockfree/metered_pool.h"
#include "lockfree/pages.h"

enum { BLOCK_WORDS = 31 };

struct block {
  uint32_t next;
  uint64_t words[BLOCK_WORDS];
};

static struct metered_pool blocks;
static uint64_t *scratch;
static size_t scratch_size;

bool rows_open(struct quota *memory, uint32_t depth) {
  scratch_size = raw_stack_capacity(depth) * sizeof *scratch;
  scratch = quota_take(memory, scratch_size) ? pages_reserve(scratch_size) : NULL;
  if (!scratch || !metered_pool_init(&blocks, sizeof(struct block), memory->limit, memory)) {
    return false;
  }
  // A thread's total matters more than its stack, and needs memory too.
  blocks.to_leave = quota_left(memory) / 8;
  return true;
}

void rows_close(void) {
  if (scratch) pages_release(scratch, scratch_size);
  scratch = NULL;
  metered_pool_release(&blocks);
}

static struct block *block_at(uint32_t offset) {
  return metered_pool_at(&blocks, offset);
}

static void drop_stack(struct row *row) {
  while (row->stack) {
    uint32_t first = row->stack;
    row->stack = block_at(first)->next;
    metered_pool_give(&blocks, first);
  }
}

static void keep_stack(struct row *row, const struct raw_stack *stack) {
  drop_stack(row);
  row->stack_size = (uint32_t)stack->size;
  uint32_t *link = &row->stack;
  for (size_t done = 0; done < stack->size; done += BLOCK_WORDS) {
    *link = metered_pool_take(&blocks);
    if (!*link) {
      drop_stack(row);
      pace_count_loss();
      return;
    }
    struct block *block = block_at(*link);
    block->next = 0;
    memcpy(block->words, stack->words + done,
           MIN(BLOCK_WORDS, stack->size - done) * sizeof *block->words);
    link = &block->next;
  }
}

// Into `scratch`. Gives its size.
static size_t load_stack(uint32_t chain, size_t size) {
  if (!chain && size) {
    scratch[0] = raw_word(RAW_MARK, MARK_OVERFLOW);
    return 1;
  }
  for (size_t done = 0; chain; done += BLOCK_WORDS, chain = block_at(chain)->next) {
    memcpy(scratch + done, block_at(chain)->words, MIN(BLOCK_WORDS, size - done) * sizeof *scratch);
  }
  return size;
}

// Leaves in `ns` what is less than a microsecond, or did not fit.
static bool hand_over(struct journal_row entry, int64_t *ns) {
  while (*ns >= MICROSECOND) {
    entry.microseconds = (uint32_t)MIN(*ns / MICROSECOND, UINT32_MAX);
    if (!journal_add(&entry)) return false;
    *ns -= entry.microseconds * MICROSECOND;
  }
  return true;
}

void row_flush(struct row *row) {
  struct journal_row entry = {
      .thread = row->thread, .words = scratch, .time = row->time, .state = row->state};
  if (row->overflow_ns >= MICROSECOND) {
    entry.size = load_stack(0, 1);
    hand_over(entry, &row->overflow_ns);
  }
  if (row->ns < MICROSECOND) return;
  entry.size = load_stack(row->stack, row->stack_size);
  entry.span = row->span;
  entry.is_repeat = row->is_repeat;
  row->is_repeat |= hand_over(entry, &row->ns);
}

bool row_switch(struct row *row, const struct sighting *sighting) {
  uint64_t hash = sighting_stack_hash(sighting);
  if (hash == row->stack_hash && sighting->state == row->state && sighting->span == row->span) {
    return false;
  }
  row_flush(row);
  if (row->ns >= MICROSECOND) {
    row->overflow_ns += row->ns;
    row->ns = 0;
    pace_count_loss();
  }
  if (hash != row->stack_hash) keep_stack(row, &sighting->stack);
  row->stack_hash = hash;
  row->state = sighting->state;
  row->span = sighting->span;
  row->is_repeat = false;
  return true;
}

bool row_end(struct row *row) {
  row->is_repeat = false;
  row_flush(row);
  if (row->ns >= MICROSECOND || row->overflow_ns >= MICROSECOND) return false;
  drop_stack(row);
  return journal_add(
      &(struct journal_row){.thread = row->thread, .words = scratch, .is_last = true});
}
