#include <sys/param.h>

#include "agent/recording/decoder.h"

// Its cells, and then its name, are in `ledger_data`.
struct stored_entry {
  uint32_t offset;
  uint8_t book;
  uint8_t name_size;
  bool is_known;
};

struct ledger_columns {
  struct cursor ids, sizes, steps, amounts, books, names;
  uint64_t id;
};

static struct stored_entry *known_entry(const struct decoder *decoder, uint64_t id) {
  if (id >= decoder->segment.ledger_count) return NULL;
  struct stored_entry *entry = (struct stored_entry *)decoder->ledger_entries.data + id;
  return entry->is_known ? entry : NULL;
}

static uint64_t *cells_of(const struct decoder *decoder, const struct stored_entry *entry) {
  return (uint64_t *)((char *)decoder->ledger_data.data + entry->offset);
}

static void define(struct decoder *decoder, uint64_t id, enum book book, struct text name) {
  size_t had = decoder->segment.ledger_count, count = MAX(had, id + 1);
  size_t offset = decoder->ledger_data.size, cell_bytes = book_cells(book) * sizeof(uint64_t);
  if (!decoder_extend(decoder, &decoder->ledger_entries, count - had, sizeof(struct stored_entry)))
    return;
  decoder->segment.ledger_count = count;
  char *data = decoder_extend(decoder, &decoder->ledger_data, 1,
                              cell_bytes + roundup(name.size, sizeof(uint64_t)));
  if (!data) return;
  memcpy(data + cell_bytes, name.bytes, name.size);
  ((struct stored_entry *)decoder->ledger_entries.data)[id] =
      (struct stored_entry){(uint32_t)offset, (uint8_t)book, (uint8_t)name.size, true};
}

// Entries whose first row was in a damaged block, or whose book is from a later release, stay
// unknown.
static bool take_row(struct decoder *decoder, struct ledger_columns *columns, bool is_whole) {
  uint64_t id = take_delta(&columns->ids, &columns->id);
  uint64_t amounts[DURATION_CELLS] = {0};
  uint64_t cell = 0;
  for (uint32_t left = take_at_most(&columns->sizes, MAX_LEDGER_CELLS); left > 0; left--, cell++) {
    cell += take_at_most(&columns->steps, MAX_LEDGER_CELLS);
    uint64_t amount = take_varint(&columns->amounts);
    if (cell < DURATION_CELLS) amounts[cell] = amount;
  }
  uint64_t book = is_whole ? take_varint(&columns->books) : BOOK_COUNT;
  struct text name = is_whole ? cursor_text(take_part(&columns->names)) : text_of("");
  if (columns->ids.failed || columns->sizes.failed || columns->steps.failed ||
      columns->amounts.failed || columns->books.failed || columns->names.failed ||
      id >= MAX_LEDGER_ENTRIES || name.size > LONGEST_LEDGER_NAME) {
    return false;
  }
  if (book < BOOK_COUNT && !known_entry(decoder, id)) define(decoder, id, book, name);
  const struct stored_entry *entry = known_entry(decoder, id);
  for (size_t i = 0; entry && i < book_cells(entry->book); i++) {
    uint64_t *cells = cells_of(decoder, entry);
    cells[i] = amounts[i] + (is_whole ? 0 : cells[i]);
  }
  return true;
}

bool decode_ledger(struct decoder *decoder, struct cursor body) {
  bool is_whole = take_at_most(&body, 1);
  uint32_t count = take_at_most(&body, MAX_LEDGER_ENTRIES);
  struct ledger_columns columns = {0};
  columns.ids = take_part(&body);
  columns.sizes = take_part(&body);
  columns.steps = take_part(&body);
  columns.amounts = take_part(&body);
  if (is_whole) {
    columns.books = take_part(&body);
    columns.names = take_part(&body);
  }
  if (body.failed) return false;
  decoder->segment.has_ledger = true;
  for (; count > 0; count--) {
    if (!take_row(decoder, &columns, is_whole)) return false;
  }
  return true;
}

bool segment_ledger_entry(const struct segment *segment, uint32_t id, struct ledger_entry *entry) {
  const struct decoder *decoder = (const struct decoder *)segment;
  const struct stored_entry *stored = known_entry(decoder, id);
  if (!stored) return false;
  const uint64_t *cells = cells_of(decoder, stored);
  struct text name = {(const char *)(cells + book_cells(stored->book)), stored->name_size};
  *entry = (struct ledger_entry){id, stored->book, name, cells};
  return true;
}
