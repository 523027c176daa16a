#include "agent/recording/ledger_encoder.h"

enum {
  BATCH_ROWS = 256,
  MAX_CELL_BYTES = 1 + MAX_VARINT_BYTES,
  MAX_BYTES_BESIDE_CELLS = 8,
};

struct batch {
  bool is_whole;
  size_t count;
  size_t max_bytes;
  struct ledger_row *rows[BATCH_ROWS];
};

static uint64_t growth(struct ledger_row *row, size_t cell) {
  return row->cells[cell] - ledger_row_written(row)[cell];
}

static size_t grown_cells(struct ledger_row *row) {
  size_t count = 0;
  for (size_t cell = 0; cell < book_cells(row->book); cell++) count += growth(row, cell) != 0;
  return count;
}

static void put_cells(const struct batch *batch, bool as_steps, struct block_writer *writer) {
  column_begin(writer);
  for (size_t i = 0; i < batch->count; i++) {
    struct ledger_row *row = batch->rows[i];
    for (size_t cell = 0, lowest = 0; cell < book_cells(row->book); cell++) {
      if (!growth(row, cell)) continue;
      put_varint(writer, as_steps ? cell - lowest : growth(row, cell));
      lowest = cell + 1;
    }
  }
  column_end(writer);
}

static void put_names(const struct batch *batch, struct block_writer *writer) {
  column_begin(writer);
  for (size_t i = 0; i < batch->count; i++) put_varint(writer, batch->rows[i]->book);
  column_end(writer);
  column_begin(writer);
  for (size_t i = 0; i < batch->count; i++) put_text(writer, ledger_row_entry(batch->rows[i]).name);
  column_end(writer);
}

static void encode_batch(struct batch *batch, struct block_writer *writer) {
  record_begin(writer, RECORD_LEDGER, batch->max_bytes);
  put_varint(writer, batch->is_whole);
  put_varint(writer, batch->count);
  uint64_t id = 0;
  column_begin(writer);
  for (size_t i = 0; i < batch->count; i++) put_delta(writer, &id, batch->rows[i]->id);
  column_end(writer);
  column_begin(writer);
  for (size_t i = 0; i < batch->count; i++) put_varint(writer, grown_cells(batch->rows[i]));
  column_end(writer);
  put_cells(batch, true, writer);
  put_cells(batch, false, writer);
  if (batch->is_whole) put_names(batch, writer);
  record_end(writer);

  for (size_t i = 0; i < batch->count; i++) {
    struct ledger_row *row = batch->rows[i];
    memcpy(ledger_row_written(row), row->cells, book_cells(row->book) * sizeof *row->cells);
  }
  batch->count = batch->max_bytes = 0;
}

void ledger_encode(struct ledger_table *table, uint32_t first_new, struct block_writer *writer) {
  struct batch batch = {0};
  for (struct ledger_row *row = NULL; (row = ledger_table_next(table, row));) {
    bool is_whole = row->id >= first_new;
    if (is_whole) memset(ledger_row_written(row), 0, book_cells(row->book) * sizeof *row->cells);
    size_t grown = grown_cells(row);
    if (!is_whole && !grown) continue;
    size_t bytes =
        MAX_BYTES_BESIDE_CELLS + grown * MAX_CELL_BYTES + (is_whole ? row->name_size : 0);
    bool fits = is_whole == batch.is_whole && batch.count < BATCH_ROWS &&
                batch.max_bytes + bytes <= MAX_RECORD_BODY_BYTES;
    if (batch.count && !fits) encode_batch(&batch, writer);
    batch.is_whole = is_whole;
    batch.max_bytes += bytes;
    batch.rows[batch.count++] = row;
  }
  if (batch.count) encode_batch(&batch, writer);
}

void ledger_encode_mention(const struct ledger_table *table, struct block_writer *writer) {
  if (table->count) encode_batch(&(struct batch){0}, writer);
}
