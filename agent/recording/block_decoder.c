// Finds a segment's intact blocks, whatever lies between them, and hands on their records.
#include <stdlib.h>
#include <sys/param.h>
#include <zstd.h>

#include "agent/recording/decoder.h"

// Each failed checksum is work that the search repeats, so a crafted file could make it quadratic.
enum { MAX_WASTED_BYTES = 1 << 30, MARKER_BYTES = sizeof BLOCK_MARKER - 1 };

static const char CUT_SHORT[] = "a block is cut short";

struct block_scan {
  struct decoder *decoder;
  ZSTD_DCtx *decompressor;
  const uint8_t *bytes;
  size_t size;
  struct block_progress *progress;
};

static bool decode_end(struct decoder *decoder, struct cursor body) {
  (void)body;
  decoder->segment.ended_cleanly = true;
  return true;
}

static bool (*const DECODERS[])(struct decoder *, struct cursor) = {
    [RECORD_STRINGS] = decode_strings,
    [RECORD_FUNCTIONS] = decode_functions,
    [RECORD_FRAMES] = decode_frames,
    [RECORD_CONTEXTS] = decode_contexts,
    [RECORD_THREADS] = decode_threads,
    [RECORD_SAMPLES] = decode_samples,
    [RECORD_PROPERTIES] = decode_properties,
    [RECORD_COUNTER_NAMES] = decode_counter_names,
    [RECORD_COUNTERS] = decode_counters,
    [RECORD_TOTALS] = decode_totals,
    [RECORD_END] = decode_end,
    [RECORD_NOTE] = decode_note,
    [RECORD_HISTOGRAMS] = decode_histograms,
    [RECORD_SPANS] = decode_spans,
    [RECORD_LIST] = decode_list,
    [RECORD_LEDGER] = decode_ledger,
};

static bool is_wanted(const struct decoder *decoder, uint64_t kind) {
  return !decoder->reach.only_facts ||
         (kind > RECORD_SAMPLES && kind != RECORD_HISTOGRAMS && kind != RECORD_SPANS);
}

static bool decode_records(struct decoder *decoder, struct cursor payload) {
  bool are_valid = true;
  while (cursor_left(&payload) && !decoder->is_out_of_memory) {
    uint64_t kind = take_varint(&payload);
    struct cursor body = take_part(&payload);
    if (body.failed) return false;
    if (!is_wanted(decoder, kind)) continue;
    if (kind < sizeof DECODERS / sizeof *DECODERS && DECODERS[kind]) {
      are_valid &= DECODERS[kind](decoder, body);
    } else {
      decoder->segment.skipped_records++;
    }
  }
  return are_valid;
}

// Damage that touches the last piece extends it.
void decoder_note_damage(struct decoder *decoder, struct damage damage) {
  struct segment *segment = &decoder->segment;
  damage.offset += segment->finished_bytes;
  struct damage *all = decoder->damages.data;
  struct damage *last = segment->damage_count ? &all[segment->damage_count - 1] : NULL;
  if (last && last->offset + last->bytes == damage.offset) {
    last->bytes += damage.bytes;
    return;
  }
  struct damage *added = decoder_extend(decoder, &decoder->damages, 1, sizeof damage);
  if (!added) return;
  *added = damage;
  segment->damages = decoder->damages.data;
  segment->damage_count++;
}

// Returns what is wrong with the block at `offset`, or NULL.
static const char *check_block(struct block_scan *scan, size_t offset, struct block_header *block) {
  size_t left = scan->size - offset;
  const uint8_t *start = scan->bytes + offset;
  if (memcmp(start, BLOCK_MARKER, MIN(left, MARKER_BYTES)) != 0) return "a block's marker is wrong";
  if (left < sizeof *block) return CUT_SHORT;
  memcpy(block, start, sizeof *block);
  if (!block_header_is_intact(block)) return "a block's header is corrupt";
  if (scan->progress->has_tag && block->segment_tag != scan->progress->tag)
    return "a block is from another segment";
  if (block->number < scan->progress->next_number) return "a block is repeated";
  if (MAX(block->stored_bytes, block->payload_bytes) > MAX_BLOCK_BYTES) {
    return "a block is larger than 4 MiB";
  }
  if (block->payload_bytes > MAX_SEGMENT_BYTES - scan->progress->payload_bytes) {
    return "the segment holds more than 256 MiB";
  }
  if (block->stored_bytes > left - sizeof *block) return CUT_SHORT;
  if (scan->progress->wasted_bytes > MAX_WASTED_BYTES) return "too many blocks are corrupt";
  if (block->stored_checksum != format_hash(start + sizeof *block, block->stored_bytes, 0)) {
    scan->progress->wasted_bytes += block->stored_bytes;
    return "a block's checksum is wrong";
  }
  return NULL;
}

static void admit_block(struct block_scan *scan, size_t offset, const struct block_header *block) {
  struct segment *segment = &scan->decoder->segment;
  if (block->number > scan->progress->next_number) {
    decoder_note_damage(scan->decoder, (struct damage){offset, 0, "blocks are missing"});
  }
  uint64_t start_ns = block->start_ms * NS_PER_MS;
  segment->identity.start_ns =
      scan->progress->blocks ? MIN(segment->identity.start_ns, start_ns) : start_ns;
  segment->identity.end_ns = MAX(segment->identity.end_ns, block->end_ms * NS_PER_MS);
  segment->ended_cleanly = false;
  scan->progress->has_tag = true;
  scan->progress->tag = block->segment_tag;
  scan->progress->next_number = (uint64_t)block->number + 1;
  scan->progress->payload_bytes += block->payload_bytes;
  scan->progress->blocks++;
}

static void decode_block(struct block_scan *scan, size_t offset, const struct block_header *block) {
  uint8_t *payload = malloc(MAX(block->payload_bytes, 1));
  if (!payload) {
    scan->decoder->is_out_of_memory = true;
    return;
  }
  struct damage damage = {offset, sizeof *block + block->stored_bytes, NULL};
  size_t size = ZSTD_decompressDCtx(scan->decompressor, payload, block->payload_bytes,
                                    scan->bytes + offset + sizeof *block, block->stored_bytes);
  if (size != block->payload_bytes) {
    damage.cause = "a block does not decompress";
  } else if (!decode_records(scan->decoder, (struct cursor){payload, payload + size, false})) {
    damage.cause = "a block has a malformed record";
  }
  if (damage.cause) decoder_note_damage(scan->decoder, damage);
  free(payload);
}

static size_t next_marker(const struct block_scan *scan, size_t offset) {
  const uint8_t *marker =
      memmem(scan->bytes + offset, scan->size - offset, BLOCK_MARKER, MARKER_BYTES);
  return marker ? (size_t)(marker - scan->bytes) : scan->size;
}

// The blocks of one flush end at the same time.
static bool is_out_of_reach(const struct decoder *decoder, size_t offset,
                            const struct block_header *block) {
  const struct reach *reach = &decoder->reach;
  const struct segment *segment = &decoder->segment;
  if (reach->bytes && segment->finished_bytes + offset >= reach->bytes) return true;
  uint64_t from_ns = MAX(reach->from_ns, segment->identity.start_ns);
  uint64_t end_ns = segment->identity.end_ns;
  return reach->length_ns && end_ns > from_ns && end_ns - from_ns >= reach->length_ns &&
         block->end_ms * NS_PER_MS > end_ns;
}

// A block that is cut short is the unfinished tail, unless an intact one follows it.
static void scan_blocks(struct block_scan *scan) {
  size_t offset = 0;
  size_t tail = scan->size;
  while (offset < scan->size && !scan->decoder->is_out_of_memory) {
    struct block_header block;
    const char *fault = check_block(scan, offset, &block);
    if (fault) {
      size_t next = next_marker(scan, offset + 1);
      if (fault == CUT_SHORT) tail = MIN(tail, offset);
      if (offset < tail) {
        decoder_note_damage(scan->decoder, (struct damage){offset, next - offset, fault});
      }
      offset = next;
      continue;
    }
    if (tail < offset) {
      decoder_note_damage(scan->decoder, (struct damage){tail, offset - tail, CUT_SHORT});
    }
    if (is_out_of_reach(scan->decoder, offset, &block)) scan->size = offset;
    tail = scan->size;
    if (offset == scan->size) break;
    admit_block(scan, offset, &block);
    decode_block(scan, offset, &block);
    offset += sizeof block + block.stored_bytes;
  }
  scan->decoder->segment.unfinished_bytes = scan->size - tail;
  scan->decoder->segment.finished_bytes += tail;
}

void decode_blocks(struct decoder *decoder, const uint8_t *bytes, size_t size) {
  struct block_scan scan = {decoder, ZSTD_createDCtx(), bytes, size, &decoder->progress};
  decoder->is_out_of_memory |= !scan.decompressor;
  scan_blocks(&scan);
  ZSTD_freeDCtx(scan.decompressor);
}
