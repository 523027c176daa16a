#include "agent/recording/dictionary.h"

enum { STRING_OFFSET = 2, STRING_SIZE = 3, CALL_RANK = 2 };

static const struct row_shape SHAPES[TABLE_COUNT] = {
    [TABLE_STRINGS] = {.words = 4, .key_words = 2, .max_rows = MAX_STRINGS},
    [TABLE_FUNCTIONS] = {.words = 4, .key_words = 4, .max_rows = MAX_FUNCTIONS},
    [TABLE_FRAMES] = {.words = 4, .key_words = 3, .max_rows = MAX_FRAMES},
    [TABLE_CONTEXTS] = {.words = 2, .key_words = 2, .max_rows = MAX_CONTEXTS, .chained = true},
    [TABLE_THREADS] = {.words = 2, .key_words = 2, .max_rows = MAX_THREADS},
    [TABLE_CALLS] = {.words = 3, .key_words = 2, .max_rows = MAX_CONTEXTS},
};

void dictionary_init(struct dictionary *dictionary, size_t memory_bytes) {
  dictionary->allowance = (struct allowance){.limit = memory_bytes};
  dictionary->string_bytes = (struct buffer){.allowance = &dictionary->allowance};
  for (int i = 0; i < TABLE_COUNT; i++) {
    row_table_init(&dictionary->tables[i], SHAPES[i], &dictionary->allowance);
  }
}

void dictionary_release(struct dictionary *dictionary) {
  buffer_release(&dictionary->string_bytes);
  for (int i = 0; i < TABLE_COUNT; i++) row_table_release(&dictionary->tables[i]);
}

// The last third is for the stack under way, and for the step by which a table grows.
bool dictionary_is_crowded(const struct dictionary *dictionary) {
  bool crowded = dictionary->allowance.used > dictionary->allowance.limit / 3 * 2;
  for (int i = 0; i < TABLE_COUNT; i++) {
    crowded |= dictionary->tables[i].count > SHAPES[i].max_rows / 8 * 7;
  }
  return crowded;
}

struct text dictionary_string_at(const struct dictionary *dictionary, uint32_t id) {
  const uint32_t *row = row_table_at(&dictionary->tables[TABLE_STRINGS], id);
  const char *bytes = dictionary->string_bytes.data;
  return (struct text){bytes + row[STRING_OFFSET], row[STRING_SIZE]};
}

struct function dictionary_function_at(const struct dictionary *dictionary, uint32_t id) {
  const uint32_t *row = row_table_at(&dictionary->tables[TABLE_FUNCTIONS], id);
  return (struct function){
      dictionary_string_at(dictionary, row[0]), dictionary_string_at(dictionary, row[1]),
      dictionary_string_at(dictionary, row[2]), dictionary_string_at(dictionary, row[3])};
}

static uint32_t add_string(struct dictionary *dictionary, const uint32_t *row, struct text text) {
  if (!buffer_append(&dictionary->string_bytes, text.bytes, text.size)) return 0;
  uint32_t id = row_table_add(&dictionary->tables[TABLE_STRINGS], row);
  if (!id) dictionary->string_bytes.size -= text.size;
  return id;
}

// Returns 0 when there is no room. A string whose hash is taken tries the next seed.
static uint32_t intern_string(struct dictionary *dictionary, struct text text) {
  text = text_cut(text, MAX_STRING_BYTES);
  for (uint64_t seed = 0;; seed++) {
    uint64_t hash = format_hash(text.bytes, text.size, seed);
    uint32_t row[] = {(uint32_t)hash, (uint32_t)(hash >> 32),
                      (uint32_t)dictionary->string_bytes.size, (uint32_t)text.size};
    uint32_t id = row_table_find(&dictionary->tables[TABLE_STRINGS], row);
    if (!id) return add_string(dictionary, row, text);
    if (text_equal(dictionary_string_at(dictionary, id), text)) return id;
  }
}

static uint32_t intern(struct dictionary *dictionary, enum table_name table, const uint32_t *row) {
  uint32_t id = row_table_intern(&dictionary->tables[table], row);
  return id ? id : ID_OVERFLOW;
}

uint32_t dictionary_function(struct dictionary *dictionary, const struct function *function) {
  const struct text parts[] = {function->holder, function->name, function->signature,
                               function->file};
  uint32_t row[4];
  for (int i = 0; i < 4; i++) {
    row[i] = intern_string(dictionary, parts[i]);
    if (!row[i]) return ID_OVERFLOW;
  }
  return intern(dictionary, TABLE_FUNCTIONS, row);
}

uint32_t dictionary_frame(struct dictionary *dictionary, uint32_t function, enum frame_kind kind,
                          uint32_t line) {
  if (function < ID_FIRST || function >= dictionary->tables[TABLE_FUNCTIONS].count) {
    return ID_OVERFLOW;
  }
  return intern(dictionary, TABLE_FRAMES, (uint32_t[]){function, kind, line, 0});
}

uint32_t dictionary_thread(struct dictionary *dictionary, uint32_t tid, struct text name) {
  uint32_t row[] = {tid, intern_string(dictionary, name)};
  return row[1] ? intern(dictionary, TABLE_THREADS, row) : ID_OVERFLOW;
}

uint32_t dictionary_branch_context(struct dictionary *dictionary, uint32_t parent, uint32_t frame) {
  struct row_table *contexts = &dictionary->tables[TABLE_CONTEXTS];
  if (parent == ID_OVERFLOW || parent >= contexts->count || frame == 0 ||
      frame >= dictionary->tables[TABLE_FRAMES].count) {
    return ID_OVERFLOW;
  }
  uint32_t row[] = {parent, frame};
  bool is_childless = parent == contexts->count - 1;
  uint32_t id = is_childless ? row_table_add(contexts, row) : row_table_intern(contexts, row);
  return id ? id : ID_OVERFLOW;
}

struct call_rank dictionary_rank_call(struct dictionary *dictionary, uint32_t context) {
  const struct row_table *contexts = &dictionary->tables[TABLE_CONTEXTS];
  struct row_table *calls = &dictionary->tables[TABLE_CALLS];
  const uint32_t *callee = row_table_at(contexts, context);
  uint32_t call[] = {row_table_at(contexts, callee[0])[1], callee[1], 0};
  if (call[0] < ID_FIRST) return (struct call_rank){0, true};

  uint32_t known = row_table_find(calls, call);
  if (known) return (struct call_rank){row_table_at(calls, known)[CALL_RANK], false};
  uint32_t *ranked = &row_table_at(&dictionary->tables[TABLE_FRAMES], call[0])[FRAME_CALLS];
  call[CALL_RANK] = *ranked + 1;
  return (struct call_rank){row_table_add(calls, call) ? ++*ranked : 0, true};
}

void dictionary_forget_calls(struct dictionary *dictionary) {
  if (dictionary->tables[TABLE_CALLS].count == ID_FIRST) return;
  row_table_release(&dictionary->tables[TABLE_CALLS]);
  const struct row_table *frames = &dictionary->tables[TABLE_FRAMES];
  for (uint32_t id = ID_FIRST; id < frames->count; id++) row_table_at(frames, id)[FRAME_CALLS] = 0;
}
