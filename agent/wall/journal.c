#include "agent/wall/journal.h"

#include "agent/aggregate/aggregator.h"
#include "agent/threads/registry.h"
#include "agent/wall/recording.h"
#include "agent/wall/roster.h"
#include "agent/wall/sighting.h"

// A thread that stays where it is seldom changes its name, and reading that takes several JNI
// calls.
static const int64_t IDLE_NAME_LIFE = 30 * SECOND;

union kind {
  uint32_t word;
  struct {
    uint32_t index : 16;
    uint32_t state : 3;
    uint32_t is_repeat : 1;
    uint32_t is_last : 1;
  };
};

static struct frame_table rows;
static struct pool *blocks;
static struct doorbell *background;
static atomic_bool has_rung;

bool journal_open(size_t memory, struct doorbell *bell) {
  background = bell;
  blocks = pool_create(FRAME_TABLE_BLOCK_SIZE, memory / FRAME_TABLE_BLOCK_SIZE);
  return blocks != NULL;
}

void journal_close(void) {
  pool_destroy(blocks);
  blocks = NULL;
  atomic_store_explicit(&rows.current, NULL, memory_order_relaxed);
}

bool journal_add(const struct journal_row *row) {
  union kind kind = {.index = (uint16_t)registry_index(row->thread),
                     .state = row->state,
                     .is_repeat = row->is_repeat,
                     .is_last = row->is_last};
  struct frame_sample sample = {(uint64_t)row->time, row->span, row->microseconds, kind.word};
  bool added = frame_table_add(&rows, blocks, row->words, row->size, &sample);
  if (pool_in_use(blocks) > pool_capacity(blocks) / 3 &&
      !atomic_exchange_explicit(&has_rung, true, memory_order_relaxed)) {
    doorbell_ring(background);
  }
  return added;
}

static uint32_t visit_stack(void *unused, const uint64_t *words, size_t size) {
  (void)unused;
  return recording_name_stack(words, size, false);
}

static void visit_sample(void *unused, uint32_t stack, const struct frame_sample *sample) {
  (void)unused;
  union kind kind = {sample->kind};
  int64_t time = (int64_t)sample->time;
  if (sample->count) {
    int64_t named_at = kind.is_repeat ? time - IDLE_NAME_LIFE : time;
    recording_add(&(struct wall_sample){
        .account = kind.index,
        .thread = aggregator_thread(registry_record(kind.index), named_at),
        .stack = stack,
        .state = kind.state,
        .time = time,
        .ns = sample->count * MICROSECOND,
        .span = sample->span,
    });
  }
  if (kind.is_last) roster_release(kind.index);
}

void journal_record(void) {
  enum { ATTEMPTS = 100 };
  aggregator_make_room();
  atomic_store_explicit(&has_rung, false, memory_order_relaxed);
  struct frame_table_visitor visitor = {visit_stack, visit_sample, NULL, aggregator_scratch()};
  // An add is short, unless this thread has taken the sampler's core.
  for (int i = 0; i < ATTEMPTS && !frame_table_merge(&rows, blocks, &visitor); i++) {
    clock_sleep(20 * MICROSECOND);
  }
}
