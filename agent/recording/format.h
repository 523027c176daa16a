// The layout of a segment, shared by the recorder and the reader. docs/format.md explains it.
#ifndef DUNLIN_AGENT_RECORDING_FORMAT_H
#define DUNLIN_AGENT_RECORDING_FORMAT_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SEGMENT_MAGIC "\211DUNLIN\n"
#define BLOCK_MARKER "\xd7\x42\x4c\xab"

enum { FORMAT_VERSION = 1, NS_PER_US = 1000, NS_PER_MS = 1000000 };

struct segment_header {
  char magic[8];
  uint32_t version;
  uint32_t sequence;
  uint64_t run_id;
  uint64_t run_start_ns;
  uint64_t checksum;  // of the fields above
};

struct block_header {
  char marker[4];
  uint32_t segment_tag;
  uint32_t number;  // from 0
  uint32_t stored_bytes;
  uint64_t start_ms;  // the time that the segment covers, up to and with this block
  uint64_t end_ms;
  uint64_t stored_checksum;
  uint32_t payload_bytes;
  uint32_t checksum;  // of the fields above
};

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are written as they are");
static_assert(sizeof(struct segment_header) == 40, "no padding");
static_assert(sizeof(struct block_header) == 48, "no padding");

enum record_kind {
  RECORD_STRINGS = 1,
  RECORD_FUNCTIONS = 2,
  RECORD_FRAMES = 3,
  RECORD_CONTEXTS = 4,
  RECORD_THREADS = 5,
  RECORD_SAMPLES = 6,
  RECORD_PROPERTIES = 7,
  RECORD_COUNTER_NAMES = 8,
  RECORD_COUNTERS = 9,
  RECORD_TOTALS = 10,
  RECORD_END = 11,
  RECORD_NOTE = 12,
  RECORD_HISTOGRAMS = 13,
  RECORD_LIST = 14,
  RECORD_SPANS = 15,
  RECORD_LEDGER = 16,
};

// The first two ids of each table are never written.
enum { ID_DAMAGED = 0, ID_OVERFLOW = 1, ID_FIRST = 2 };

// The recorder stays within these, and the reader refuses more.
enum {
  MAX_STRINGS = 1 << 21,
  MAX_FUNCTIONS = 1 << 20,
  MAX_FRAMES = 1 << 22,
  MAX_CONTEXTS = 1 << 23,
  MAX_THREADS = 1 << 20,
  MAX_PROPERTIES = 1 << 12,
  MAX_LISTS = 1 << 8,
  MAX_COUNTERS = 1 << 12,
  MAX_REVISIONS = 1 << 17,
  MAX_LEVELS = 1 << 20,
  MAX_NOTES = 1 << 20,
  MAX_LEDGER_ENTRIES = 1 << 12,
  MAX_LEDGER_CELLS = 1 << 8,
  MAX_RECORD_ROWS = 1 << 16,
  MAX_BLOCK_BYTES = 4 << 20,      // stored, and also decompressed
  MAX_SEGMENT_BYTES = 256 << 20,  // likewise
};

enum { SEGMENT_NAME_SIZE = 40 };

uint64_t format_hash(const void *bytes, size_t size, uint64_t seed);

// Sealing fills in the magic or marker, and the checksum.
void segment_header_seal(struct segment_header *header);
bool segment_header_is_intact(const struct segment_header *header);
void block_header_seal(struct block_header *header);
bool block_header_is_intact(const struct block_header *header);

// Tells a segment's blocks from another's.
static inline uint32_t segment_tag(uint64_t run_id, uint32_t sequence) {
  return (uint32_t)run_id + sequence;
}

void segment_name_format(char name[SEGMENT_NAME_SIZE], uint64_t run_id, uint32_t sequence);
bool segment_name_parse(const char *name, uint64_t *run_id, uint32_t *sequence);

#endif
