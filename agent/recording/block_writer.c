#include "agent/recording/block_writer.h"

#include <errno.h>

enum {
  LENGTH_BYTES = 3,
  RECORD_OVERHEAD_BYTES = 128,  // its kind, its leading numbers and every length
  PAYLOAD_BYTES = 68 << 10,
  STORED_BYTES = 72 << 10,  // more than incompressible pieces need
  BUFFER_BYTES = PAYLOAD_BYTES + STORED_BYTES,
  MIN_PIECE_BYTES = 192,
};

// The small window and tables keep the compressor within BLOCK_WRITER_MEMORY.
static ZSTD_CCtx *new_compressor(void) {
  ZSTD_CCtx *compressor = ZSTD_createCCtx();
  if (!compressor) return NULL;
  ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(compressor, ZSTD_c_windowLog, 15);
  ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, 12);
  return compressor;
}

int block_writer_start(struct block_writer *writer) {
  writer->allowance.limit = BLOCK_WRITER_MEMORY;
  if (!writer->compressor) writer->compressor = new_compressor();
  if (!writer->payload) {
    writer->payload = allowance_resize(&writer->allowance, NULL, 0, BUFFER_BYTES);
  }
  writer->next = writer->payload;
  writer->pieces = 0;
  writer->error = writer->compressor && writer->payload ? 0 : ENOMEM;
  return writer->error;
}

void block_writer_release(struct block_writer *writer) {
  ZSTD_freeCCtx(writer->compressor);
  allowance_free(&writer->allowance, writer->payload, BUFFER_BYTES);
}

size_t block_writer_memory(const struct block_writer *writer) {
  return writer->allowance.used + ZSTD_sizeof_CCtx(writer->compressor);
}

static uint32_t payload_size(const struct block_writer *writer) {
  return (uint32_t)(writer->next - writer->payload);
}

static int compress_and_append(struct block_writer *writer) {
  struct block_header *block = (struct block_header *)(writer->payload + PAYLOAD_BYTES);
  *block = (struct block_header){.payload_bytes = payload_size(writer)};
  writer->piece_ends[writer->pieces++] = block->payload_bytes;
  for (uint32_t i = 0, start = 0; start < block->payload_bytes; start = writer->piece_ends[i++]) {
    size_t size = ZSTD_compress2(writer->compressor, (uint8_t *)(block + 1) + block->stored_bytes,
                                 STORED_BYTES - sizeof *block - block->stored_bytes,
                                 writer->payload + start, writer->piece_ends[i] - start);
    if (ZSTD_isError(size)) return ENOMEM;
    block->stored_bytes += size;
  }
  return segment_file_append(writer->file, block);
}

int block_writer_finish(struct block_writer *writer) {
  if (!writer->error) writer->error = compress_and_append(writer);
  writer->next = writer->payload;
  writer->pieces = 0;
  return writer->error;
}

static uint8_t *reserve_length(struct block_writer *writer) {
  writer->next += LENGTH_BYTES;
  return writer->next;
}

// A varint, padded to the room that was reserved for it.
static void fill_length(const struct block_writer *writer, uint8_t *body) {
  size_t length = writer->next - body;
  body[-3] = (uint8_t)(length | 0x80);
  body[-2] = (uint8_t)(length >> 7 | 0x80);
  body[-1] = (uint8_t)(length >> 14);
}

void record_begin(struct block_writer *writer, enum record_kind kind, size_t max_bytes) {
  if (payload_size(writer) + max_bytes + RECORD_OVERHEAD_BYTES > PAYLOAD_BYTES) {
    (void)block_writer_finish(writer);
  }
  put_varint(writer, kind);
  writer->record = reserve_length(writer);
}

void record_end(struct block_writer *writer) {
  fill_length(writer, writer->record);
}

void column_begin(struct block_writer *writer) {
  writer->column = reserve_length(writer);
}

// Columns have unlike statistics, so each sizeable one becomes a zstd frame with its own codes.
void column_end(struct block_writer *writer) {
  fill_length(writer, writer->column);
  if (writer->next - writer->column >= MIN_PIECE_BYTES && writer->pieces < MAX_BLOCK_PIECES - 1) {
    writer->piece_ends[writer->pieces++] = payload_size(writer);
  }
}
