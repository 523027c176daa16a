// The ledger's records. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_LEDGER_ENCODER_H
#define DUNLIN_AGENT_RECORDING_LEDGER_ENCODER_H

#include "agent/recording/block_writer.h"
#include "agent/recording/ledger_table.h"

// Writes the rows from `first_new` on whole, and what was added to the others since the last call.
// After a write that failed, all must be written whole.
void ledger_encode(struct ledger_table *table, uint32_t first_new, struct block_writer *writer);

// Says only that the run has a ledger, if it has.
void ledger_encode_mention(const struct ledger_table *table, struct block_writer *writer);

#endif
