// The spans that wait for the next flush, and their records. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_SPAN_QUEUE_H
#define DUNLIN_AGENT_RECORDING_SPAN_QUEUE_H

#include "agent/base/buffer.h"
#include "agent/profile/model.h"
#include "agent/recording/block_writer.h"

// Set the buffer's allowance and zero the rest.
struct span_queue {
  struct buffer rows;  // each a struct span that stops after its trace's text
  uint64_t kept, dropped;
};

void span_queue_add(struct span_queue *queue, const struct span *span);
void span_queue_encode(const struct span_queue *queue, struct block_writer *writer);

static inline void span_queue_clear(struct span_queue *queue) {
  queue->rows.size = queue->kept = queue->dropped = 0;
}

#endif
