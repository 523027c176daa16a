#include <sys/random.h>

#include "agent/recording/decoder.h"

enum { HOLDER, NAME, SIGNATURE, SOURCE_FILE, FUNCTION_PARTS };

struct function_row {
  uint32_t strings[FUNCTION_PARTS];
};

struct thread_row {
  uint32_t tid;
  uint32_t name;
};

// Each context's frame depends on its parent's, so a cache miss here cannot be overlapped. Most
// calls have a low rank, and a plain array of those stays in the cache.
enum { FIRST_RANKS = 4 };

struct first_callees {
  uint32_t frames[FIRST_RANKS];
};

#define ROW_COUNT(table, type) ((table).size / sizeof(type))

static const char DAMAGED[] = "[unknown: damaged]";
static const char OVERFLOW[] = "[overflow]";

void start_dictionary(struct decoder *decoder) {
  // Unknown to whoever made the file, so that its calls cannot be chosen to collide.
  if (getrandom(&decoder->call_salt, sizeof decoder->call_salt, GRND_NONBLOCK) < 0) {
    decoder->call_salt = (uintptr_t)decoder;
  }
  decoder_extend(decoder, &decoder->strings, ID_FIRST, sizeof(struct stored_text));
  decoder_extend(decoder, &decoder->function_rows, ID_FIRST, sizeof(struct function_row));
  decoder_extend(decoder, &decoder->thread_rows, ID_FIRST, sizeof(struct thread_row));
  struct frame *frames = decoder_extend(decoder, &decoder->frames, ID_FIRST, sizeof *frames);
  struct context *contexts =
      decoder_extend(decoder, &decoder->contexts, ID_FIRST, sizeof *contexts);
  if (frames) frames[ID_OVERFLOW].function = ID_OVERFLOW;
  if (contexts) contexts[ID_OVERFLOW].frame = ID_OVERFLOW;
}

struct new_rows {
  void *table;  // NULL when the record is malformed
  uint32_t first;
  uint32_t end;
};

// Reads a record's first id and count, and grows the table to hold them.
static struct new_rows take_rows(struct decoder *decoder, struct cursor *body, struct buffer *table,
                                 size_t row_size, uint32_t max_rows) {
  uint32_t first = take_at_most(body, max_rows);
  uint32_t count = take_at_most(body, MAX_RECORD_ROWS);
  size_t present = table->size / row_size;
  if (body->failed || first < present || first + count > max_rows || count > cursor_left(body) ||
      !decoder_extend(decoder, table, first + count - present, row_size)) {
    return (struct new_rows){0};
  }
  return (struct new_rows){table->data, first, first + count};
}

// An id refers to an earlier record, so one past the table's end was in a damaged block.
static uint32_t take_known_id(struct cursor *column, uint64_t *highest, size_t count) {
  uint64_t id = take_id(column, highest);
  return id < count ? (uint32_t)id : ID_DAMAGED;
}

bool decode_strings(struct decoder *decoder, struct cursor body) {
  struct new_rows rows =
      take_rows(decoder, &body, &decoder->strings, sizeof(struct stored_text), MAX_STRINGS);
  struct stored_text *strings = rows.table;
  struct cursor sizes = take_part(&body);
  struct cursor bytes = take_part(&body);
  for (uint32_t id = rows.first; id < rows.end; id++) {
    struct cursor text = take_bytes(&bytes, take_varint(&sizes));
    if (sizes.failed || text.failed) return false;
    strings[id] = decoder_keep_text(decoder, text);
  }
  return strings != NULL;
}

bool decode_functions(struct decoder *decoder, struct cursor body) {
  struct new_rows rows = take_rows(decoder, &body, &decoder->function_rows,
                                   sizeof(struct function_row), MAX_FUNCTIONS);
  struct function_row *functions = rows.table;
  size_t string_count = ROW_COUNT(decoder->strings, struct stored_text);
  for (int part = 0; part < FUNCTION_PARTS; part++) {
    struct cursor column = take_part(&body);
    uint64_t highest = 0;
    for (uint32_t id = rows.first; id < rows.end; id++) {
      functions[id].strings[part] = take_known_id(&column, &highest, string_count);
    }
    if (column.failed) return false;
  }
  return functions != NULL;
}

bool decode_frames(struct decoder *decoder, struct cursor body) {
  struct new_rows rows =
      take_rows(decoder, &body, &decoder->frames, sizeof(struct frame), MAX_FRAMES);
  struct frame *frames = rows.table;
  size_t function_count = ROW_COUNT(decoder->function_rows, struct function_row);
  struct cursor functions = take_part(&body);
  struct cursor kinds = take_part(&body);
  struct cursor lines = take_part(&body);
  uint64_t highest = 0;
  for (uint32_t id = rows.first; id < rows.end; id++) {
    uint32_t function = take_known_id(&functions, &highest, function_count);
    uint64_t kind = take_varint(&kinds);
    uint32_t line = take_at_most(&lines, UINT32_MAX);
    if (functions.failed || kinds.failed || lines.failed) return false;
    frames[id] = (struct frame){function, kind < FRAME_KIND_COUNT ? kind : FRAME_STUB, line};
  }
  return frames != NULL;
}

static uint64_t call_key(const struct decoder *decoder, uint32_t caller, uint32_t rank) {
  return ((uint64_t)rank << 32 | caller) * (decoder->call_salt | 1);
}

static uint32_t *first_callee(const struct decoder *decoder, uint32_t caller, uint32_t rank) {
  return &((struct first_callees *)decoder->first_callees.data)[caller].frames[rank - 1];
}

static uint32_t find_callee(const struct decoder *decoder, uint32_t caller, uint32_t rank) {
  if (rank <= FIRST_RANKS) return *first_callee(decoder, caller, rank);
  return id_map_get(&decoder->calls, call_key(decoder, caller, rank));
}

static void learn_call(struct decoder *decoder, uint32_t caller, uint32_t rank, uint32_t callee) {
  if (!rank || caller == ID_DAMAGED || callee == ID_DAMAGED) return;
  if (rank <= FIRST_RANKS) {
    *first_callee(decoder, caller, rank) = callee;
  } else if (!id_map_put(&decoder->calls, call_key(decoder, caller, rank), callee)) {
    decoder->is_out_of_memory = true;
  }
}

bool decode_contexts(struct decoder *decoder, struct cursor body) {
  struct new_rows rows =
      take_rows(decoder, &body, &decoder->contexts, sizeof(struct context), MAX_CONTEXTS);
  struct context *contexts = rows.table;
  size_t frame_count = ROW_COUNT(decoder->frames, struct frame);
  size_t new_callers = frame_count - ROW_COUNT(decoder->first_callees, struct first_callees);
  if (!decoder_extend(decoder, &decoder->first_callees, new_callers,
                      sizeof(struct first_callees))) {
    return false;
  }
  struct cursor steps = take_part(&body);
  struct cursor parents = take_part(&body);
  struct cursor frames = take_part(&body);
  struct cursor ranks = take_part(&body);
  uint64_t highest = 0;
  for (uint32_t id = rows.first; id < rows.end; id++) {
    uint32_t step = take_at_most(&steps, UINT32_MAX);
    uint32_t parent = step & 1 ? take_at_most(&parents, id - 1) : id - 1;
    uint32_t caller = contexts[parent].frame;
    uint32_t frame;
    if (step / 2) {
      frame = find_callee(decoder, caller, step / 2);
    } else {
      frame = take_known_id(&frames, &highest, frame_count);
      learn_call(decoder, caller, take_at_most(&ranks, UINT32_MAX), frame);
    }
    if (steps.failed || parents.failed || frames.failed || ranks.failed) return false;
    contexts[id] = (struct context){parent, frame};
  }
  return contexts != NULL;
}

bool decode_threads(struct decoder *decoder, struct cursor body) {
  struct new_rows rows =
      take_rows(decoder, &body, &decoder->thread_rows, sizeof(struct thread_row), MAX_THREADS);
  struct thread_row *threads = rows.table;
  size_t string_count = ROW_COUNT(decoder->strings, struct stored_text);
  struct cursor tids = take_part(&body);
  struct cursor names = take_part(&body);
  uint64_t highest = 0;
  for (uint32_t id = rows.first; id < rows.end; id++) {
    threads[id].tid = take_at_most(&tids, UINT32_MAX);
    threads[id].name = take_known_id(&names, &highest, string_count);
  }
  return threads && !tids.failed && !names.failed;
}

static struct stored_text string_at(const struct decoder *decoder, uint32_t id) {
  return ((const struct stored_text *)decoder->strings.data)[id];
}

static bool has_name(const struct decoder *decoder, uint32_t function) {
  const struct function_row *row = (struct function_row *)decoder->function_rows.data + function;
  return string_at(decoder, row->strings[HOLDER]).end && string_at(decoder, row->strings[NAME]).end;
}

static struct function resolve_function(const struct decoder *decoder, uint32_t id) {
  if (!has_name(decoder, id)) {
    struct text none = text_of("");
    return (struct function){none, text_of(id == ID_OVERFLOW ? OVERFLOW : DAMAGED), none, none};
  }
  const struct function_row *row = (struct function_row *)decoder->function_rows.data + id;
  struct text parts[FUNCTION_PARTS];
  for (int i = 0; i < FUNCTION_PARTS; i++) {
    parts[i] = text_store_get(&decoder->text, string_at(decoder, row->strings[i]));
  }
  return (struct function){parts[HOLDER], parts[NAME], parts[SIGNATURE], parts[SOURCE_FILE]};
}

static struct thread resolve_thread(const struct decoder *decoder, uint32_t id) {
  const struct thread_row *row = (struct thread_row *)decoder->thread_rows.data + id;
  struct stored_text name = string_at(decoder, row->name);
  if (name.end) return (struct thread){row->tid, text_store_get(&decoder->text, name)};
  return (struct thread){0, text_of(id == ID_OVERFLOW ? OVERFLOW : DAMAGED)};
}

void finish_dictionary(struct decoder *decoder) {
  struct segment *segment = &decoder->segment;
  segment->function_count = ROW_COUNT(decoder->function_rows, struct function_row);
  segment->thread_count = ROW_COUNT(decoder->thread_rows, struct thread_row);
  struct function *functions =
      decoder_extend(decoder, &decoder->functions, segment->function_count, sizeof *functions);
  struct thread *threads =
      decoder_extend(decoder, &decoder->threads, segment->thread_count, sizeof *threads);
  // Context 0 is the root, so a last one stands for the samples' contexts that are missing.
  decoder_extend(decoder, &decoder->contexts, 1, sizeof(struct context));
  if (decoder->is_out_of_memory) return;

  for (uint32_t id = 0; id < segment->function_count; id++) {
    functions[id] = resolve_function(decoder, id);
  }
  for (uint32_t id = 0; id < segment->thread_count; id++) threads[id] = resolve_thread(decoder, id);
  struct frame *frames = decoder->frames.data;
  segment->frame_count = ROW_COUNT(decoder->frames, struct frame);
  for (uint32_t id = ID_FIRST; id < segment->frame_count; id++) {
    uint32_t function = frames[id].function;
    if (function >= ID_FIRST && has_name(decoder, function)) continue;
    frames[id] = (struct frame){function == ID_OVERFLOW ? ID_OVERFLOW : ID_DAMAGED, FRAME_MARK, 0};
  }
  segment->functions = functions;
  segment->threads = threads;
  segment->frames = frames;
  segment->contexts = decoder->contexts.data;
  segment->context_count = ROW_COUNT(decoder->contexts, struct context);
}

void reopen_dictionary(struct decoder *decoder) {
  decoder->functions.size = decoder->threads.size = 0;
  decoder->contexts.size -= sizeof(struct context);
}
