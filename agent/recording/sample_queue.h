// The samples, histograms and spans that wait for the next flush, and the samples' records. One
// thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_SAMPLE_QUEUE_H
#define DUNLIN_AGENT_RECORDING_SAMPLE_QUEUE_H

#include "agent/base/buffer.h"
#include "agent/profile/model.h"
#include "agent/recording/block_writer.h"
#include "agent/recording/histogram_queue.h"
#include "agent/recording/span_queue.h"

struct tally {
  uint64_t records;
  uint64_t values[SAMPLE_VALUES];
};

static inline void tally_add(struct tally *sum, const struct tally *more) {
  sum->records += more->records;
  for (int i = 0; i < SAMPLE_VALUES; i++) sum->values[i] += more->values[i];
}

// Writes nothing for an event that has had no sample.
void totals_encode(enum event_kind event, const struct tally *total, const struct tally *unwritten,
                   struct block_writer *writer);

// Writes from 1 to SAMPLE_BATCH samples of one event, past any queue.
enum { SAMPLE_BATCH = 128 };
void samples_encode(const struct sample *samples, size_t count, struct block_writer *writer);

// A row is the time in milliseconds, the thread above the context, the span and the values.
enum { ROW_TIME, ROW_IDS, ROW_SPAN, ROW_VALUES, SAMPLE_ROW_WORDS = ROW_VALUES + SAMPLE_VALUES };

struct sample_queue {
  struct allowance allowance;
  struct buffer samples[EVENT_KIND_COUNT];  // rows with only as many values as the event has
  uint64_t overflow[EVENT_KIND_COUNT][SAMPLE_ROW_WORDS];  // all that did not fit, as one row
  struct tally tallies[EVENT_KIND_COUNT];
  struct histogram_queue histograms;
  struct span_queue spans;
};

void sample_queue_init(struct sample_queue *queue, size_t memory_bytes);
void sample_queue_release(struct sample_queue *queue);

void sample_queue_add(struct sample_queue *queue, const struct sample *sample);
bool sample_queue_is_crowded(const struct sample_queue *queue);
void sample_queue_encode(const struct sample_queue *queue, struct block_writer *writer);

// Leaves at least half of the allowance free.
void sample_queue_clear(struct sample_queue *queue);

#endif
