// The histograms that wait for the next flush, and their records. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_HISTOGRAM_QUEUE_H
#define DUNLIN_AGENT_RECORDING_HISTOGRAM_QUEUE_H

#include "agent/base/buffer.h"
#include "agent/profile/model.h"
#include "agent/recording/block_writer.h"

// Set the buffer's allowance and zero the rest.
struct histogram_queue {
  struct buffer rows;  // with their buckets already encoded, at some two bytes each
  uint64_t kept;       // the sum of those buckets' counts
  uint64_t dropped;    // that of buckets which did not fit, or were out of order or range
};

void histogram_queue_add(struct histogram_queue *queue, const struct histogram *histogram);
void histogram_queue_encode(const struct histogram_queue *queue, struct block_writer *writer);

static inline void histogram_queue_clear(struct histogram_queue *queue) {
  queue->rows.size = queue->kept = queue->dropped = 0;
}

#endif
