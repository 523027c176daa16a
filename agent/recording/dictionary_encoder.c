#include "agent/recording/dictionary_encoder.h"

#include <sys/param.h>

enum { RECORD_ROWS = 2048, MAX_ROW_BYTES = 20, MAX_STRING_SIZE_BYTES = 3 };

// The ids from `first` up to `end`. An encoder may stop early, and returns where it did.
struct id_range {
  uint32_t first;
  uint32_t end;
};

static void begin_rows(struct block_writer *writer, enum record_kind kind, struct id_range ids,
                       size_t max_bytes) {
  record_begin(writer, kind, max_bytes);
  put_varint(writer, ids.first);
  put_varint(writer, ids.end - ids.first);
}

static uint32_t encode_strings(const struct dictionary *dictionary, struct id_range ids,
                               struct block_writer *writer) {
  size_t bytes = 0;
  for (uint32_t id = ids.first; id < ids.end; id++) {
    size_t more = MAX_STRING_SIZE_BYTES + dictionary_string_at(dictionary, id).size;
    if (bytes + more > MAX_RECORD_BODY_BYTES) {
      ids.end = id;
      break;
    }
    bytes += more;
  }
  begin_rows(writer, RECORD_STRINGS, ids, bytes);
  column_begin(writer);
  for (uint32_t id = ids.first; id < ids.end; id++) {
    put_varint(writer, dictionary_string_at(dictionary, id).size);
  }
  column_end(writer);
  column_begin(writer);
  for (uint32_t id = ids.first; id < ids.end; id++) {
    put_bytes(writer, dictionary_string_at(dictionary, id));
  }
  column_end(writer);
  record_end(writer);
  return ids.end;
}

// `columns` has a letter for each leading word of a row: `i` for an id, `n` for another number.
static uint32_t encode_words(const struct row_table *table, struct id_range ids,
                             enum record_kind kind, const char *columns,
                             struct block_writer *writer) {
  begin_rows(writer, kind, ids, (size_t)(ids.end - ids.first) * MAX_ROW_BYTES);
  for (size_t word = 0; columns[word]; word++) {
    column_begin(writer);
    uint32_t highest = 0;
    for (uint32_t id = ids.first; id < ids.end; id++) {
      uint32_t value = row_table_at(table, id)[word];
      if (columns[word] == 'i') {
        put_id(writer, &highest, value);
      } else {
        put_varint(writer, value);
      }
    }
    column_end(writer);
  }
  record_end(writer);
  return ids.end;
}

static void put_new_calls(const struct row_table *contexts, struct id_range ids,
                          const struct call_rank *calls, struct block_writer *writer) {
  column_begin(writer);
  uint32_t highest = 0;
  for (uint32_t id = ids.first; id < ids.end; id++) {
    if (calls[id - ids.first].is_new) put_id(writer, &highest, row_table_at(contexts, id)[1]);
  }
  column_end(writer);
  column_begin(writer);
  for (uint32_t i = 0; i < ids.end - ids.first; i++) {
    if (calls[i].is_new) put_varint(writer, calls[i].rank);
  }
  column_end(writer);
}

static uint32_t encode_contexts(struct dictionary *dictionary, struct id_range ids,
                                struct block_writer *writer) {
  const struct row_table *contexts = &dictionary->tables[TABLE_CONTEXTS];
  struct call_rank calls[RECORD_ROWS] = {0};
  begin_rows(writer, RECORD_CONTEXTS, ids, (size_t)(ids.end - ids.first) * MAX_ROW_BYTES);
  column_begin(writer);
  for (uint32_t id = ids.first; id < ids.end; id++) {
    struct call_rank call = dictionary_rank_call(dictionary, id);
    bool branches = row_table_at(contexts, id)[0] != id - 1;
    put_varint(writer, (call.is_new ? 0 : call.rank * 2) + branches);
    calls[id - ids.first] = call;
  }
  column_end(writer);
  column_begin(writer);
  for (uint32_t id = ids.first; id < ids.end; id++) {
    uint32_t parent = row_table_at(contexts, id)[0];
    if (parent != id - 1) put_varint(writer, parent);
  }
  column_end(writer);
  put_new_calls(contexts, ids, calls, writer);
  record_end(writer);
  return ids.end;
}

static uint32_t encode_rows(struct dictionary *dictionary, enum table_name name,
                            struct id_range ids, struct block_writer *writer) {
  const struct row_table *table = &dictionary->tables[name];
  switch (name) {
    case TABLE_STRINGS:
      return encode_strings(dictionary, ids, writer);
    case TABLE_FUNCTIONS:
      return encode_words(table, ids, RECORD_FUNCTIONS, "iiii", writer);
    case TABLE_FRAMES:
      return encode_words(table, ids, RECORD_FRAMES, "inn", writer);
    case TABLE_CONTEXTS:
      return encode_contexts(dictionary, ids, writer);
    default:
      return encode_words(table, ids, RECORD_THREADS, "ni", writer);
  }
}

void dictionary_encode(struct dictionary *dictionary, struct dictionary_progress *progress,
                       struct block_writer *writer) {
  if (progress->rows[TABLE_CONTEXTS] == 0) dictionary_forget_calls(dictionary);
  for (enum table_name name = TABLE_STRINGS; name <= TABLE_THREADS; name++) {
    uint32_t count = dictionary->tables[name].count;
    uint32_t id = ID_FIRST + progress->rows[name];
    while (id < count && !writer->error) {
      struct id_range ids = {id, MIN(count, id + RECORD_ROWS)};
      id = encode_rows(dictionary, name, ids, writer);
    }
    progress->rows[name] = id - ID_FIRST;
  }
}
