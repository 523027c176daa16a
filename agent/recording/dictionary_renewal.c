// The old dictionary is used up on the way: its rows come to hold the new ids.
#include "agent/recording/dictionary_renewal.h"

#include <sys/param.h>

enum { PARENT, FRAME };  // of a context
static const uint32_t IS_KEPT = 1U << 31;

static uint32_t *row_of(const struct dictionary *dictionary, enum table_name table, uint32_t id) {
  return row_table_at(&dictionary->tables[table], id);
}

static void move(struct dictionary *to, const struct dictionary *from) {
  *to = *from;
  to->string_bytes.allowance = &to->allowance;
  for (int i = 0; i < TABLE_COUNT; i++) to->tables[i].rows.allowance = &to->allowance;
}

static void mark_path(struct dictionary *old, uint32_t context) {
  while (context >= ID_FIRST) {
    uint32_t *row = row_of(old, TABLE_CONTEXTS, context);
    if (row[FRAME] & IS_KEPT) return;
    row[FRAME] |= IS_KEPT;
    context = row[PARENT];
  }
}

static uint32_t copy_frame(struct dictionary *fresh, struct dictionary *old, uint32_t id) {
  if (id < ID_FIRST) return id;
  uint32_t *frame = row_of(old, TABLE_FRAMES, id);
  if (!frame[FRAME_CALLS]) {
    struct function function = dictionary_function_at(old, frame[0]);
    frame[FRAME_CALLS] =
        dictionary_frame(fresh, dictionary_function(fresh, &function), frame[1], frame[2]);
  }
  return frame[FRAME_CALLS];
}

// Of a kept context that has been copied.
static uint32_t new_context(const struct dictionary *old, uint32_t id) {
  return id < ID_FIRST ? id : row_of(old, TABLE_CONTEXTS, id)[PARENT];
}

static void copy_marked(struct dictionary *fresh, struct dictionary *old) {
  for (uint32_t id = ID_FIRST; id < old->tables[TABLE_CONTEXTS].count; id++) {
    uint32_t *row = row_of(old, TABLE_CONTEXTS, id);
    if (!(row[FRAME] & IS_KEPT)) continue;
    uint32_t frame = copy_frame(fresh, old, row[FRAME] & ~IS_KEPT);
    row[PARENT] = frame == ID_OVERFLOW
                      ? ID_OVERFLOW
                      : dictionary_context(fresh, new_context(old, row[PARENT]), frame);
  }
}

static uint32_t copy_thread(struct dictionary *fresh, const struct dictionary *old, uint32_t id) {
  if (id < ID_FIRST) return id;
  const uint32_t *row = row_of(old, TABLE_THREADS, id);
  return dictionary_thread(fresh, row[0], dictionary_string_at(old, row[1]));
}

size_t dictionary_renew(struct dictionary *dictionary, struct dictionary_ids *kept, size_t count) {
  if (!count) {
    dictionary_release(dictionary);
    return 0;
  }
  struct dictionary old;
  move(&old, dictionary);
  dictionary_forget_calls(&old);
  for (int i = 0; i < TABLE_COUNT; i++) row_table_drop_index(&old.tables[i]);
  size_t limit = old.allowance.limit;
  dictionary_init(dictionary, MIN(limit - old.allowance.used, limit / 3));

  for (size_t i = 0; i < count; i++) {
    kept[i].thread = copy_thread(dictionary, &old, kept[i].thread);
    mark_path(&old, kept[i].context);
  }
  copy_marked(dictionary, &old);
  size_t lost = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t context = new_context(&old, kept[i].context);
    lost += context == ID_OVERFLOW && kept[i].context != ID_OVERFLOW;
    kept[i].context = context;
  }
  dictionary_release(&old);
  dictionary->allowance.limit = limit;
  return lost;
}
