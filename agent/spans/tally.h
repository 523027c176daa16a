// How long the spans took that ended on one thread: for each name and power of two, a row of
// counts. One thread at a time. The collector takes it from its thread as in
// lockfree/light_handover.h.
#ifndef DUNLIN_AGENT_SPANS_TALLY_H
#define DUNLIN_AGENT_SPANS_TALLY_H

#include "agent/spans/store.h"
#include "lockfree/log_buckets.h"

enum { TALLY_LISTS = SPAN_BLOCK_SIZE / sizeof(uint32_t) };

struct tally_row {
  uint32_t next;
  uint32_t key;
  uint64_t ns;
  uint32_t counts[LOG_BUCKETS_PER_OCTAVE];
  // The collector's.
  struct row_origin {
    struct thread *thread;  // NULL when it has ended
    uint32_t tid;
    uint32_t id, group;  // in the recording; 0 when unknown
    uint32_t generation;
  } origin;
};

struct span_tally {
  uint32_t lists[TALLY_LISTS];
};

// Never 0. The names' lists start apart, and one name's rows never share a list.
static inline uint32_t tally_key(uint32_t name, uint32_t bucket) {
  return name * (TALLY_LISTS + 9) + bucket / LOG_BUCKETS_PER_OCTAVE;
}

static inline uint32_t tally_name(const struct tally_row *row) {
  return row->key / (TALLY_LISTS + 9);
}

static inline uint32_t tally_first_bucket(const struct tally_row *row) {
  return row->key % (TALLY_LISTS + 9) * LOG_BUCKETS_PER_OCTAVE;
}

// Finds or adds. NULL when there is no room.
struct tally_row *tally_row_for(struct span_tally *tally, uint32_t key);

// It may be another key's. Offset 0 names a block too, which stays zero.
HOT struct tally_row *tally_first_row(const struct span_tally *tally, uint32_t key) {
  return (struct tally_row *)span_block_at(tally->lists[key % TALLY_LISTS]);
}

HOT void tally_row_count(struct tally_row *row, uint32_t bucket, uint64_t ns) {
  row->counts[bucket % LOG_BUCKETS_PER_OCTAVE]++;
  row->ns += ns;
}

HOT void tally_count(struct span_tally *tally, uint32_t name, uint64_t ns) {
  uint32_t bucket = log_bucket_of(ns), key = tally_key(name, bucket);
  struct tally_row *row = tally_first_row(tally, key);
  if (UNLIKELY(row->key != key) && !(row = tally_row_for(tally, key))) {
    span_count_loss(LOST_SPANS);
    return;
  }
  tally_row_count(row, bucket, ns);
}

// Frees the tally, and gives each row to `take`, which must pass it to span_block_give some time.
void tally_break_up(struct span_tally *tally, void (*take)(void *context, struct tally_row *row),
                    void *context);

#endif
