// Writes a dictionary as records, a part at each flush. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_DICTIONARY_ENCODER_H
#define DUNLIN_AGENT_RECORDING_DICTIONARY_ENCODER_H

#include "agent/recording/block_writer.h"
#include "agent/recording/dictionary.h"

// How many rows of each table the segment holds. Zero it for a new segment.
struct dictionary_progress {
  uint32_t rows[TABLE_COUNT];
};

// Writes the rows that the segment lacks.
void dictionary_encode(struct dictionary *dictionary, struct dictionary_progress *progress,
                       struct block_writer *writer);

#endif
