#include "agent/recording/lists.h"

#include "agent/recording/dictionary.h"
#include "agent/recording/facts.h"

bool is_list_key(const char *key) {
  static const char prefix[] = "time.skipped.";
  return strncmp(key, prefix, sizeof prefix - 1) == 0;
}

void lists_init(struct lists *lists, size_t memory_bytes) {
  lists->allowance.limit = memory_bytes;
  lists->text.allowance = &lists->allowance;
}

void lists_release(struct lists *lists) {
  buffer_release(&lists->text);
}

static struct text key_of(const struct lists *lists, const struct list_entry *entry) {
  return (struct text){(const char *)lists->text.data + entry->offset, entry->key_size};
}

static struct text value_of(const struct lists *lists, const struct list_entry *entry) {
  return (struct text){key_of(lists, entry).bytes + entry->key_size, entry->value_size};
}

static void drop_text(struct lists *lists, struct list_entry old) {
  uint32_t size = (uint32_t)old.key_size + old.value_size;
  char *gap = (char *)lists->text.data + old.offset;
  lists->text.size -= size;
  memmove(gap, gap + size, lists->text.size - old.offset);
  for (uint32_t i = 0; i < lists->count; i++) {
    if (lists->entries[i].offset > old.offset) lists->entries[i].offset -= size;
  }
}

void lists_set(struct lists *lists, struct text key, struct text value) {
  key = text_cut(key, MAX_PROPERTY_BYTES);
  value = text_cut(value, MAX_PROPERTY_BYTES);
  uint32_t id = 0;
  while (id < lists->count && !text_equal(key_of(lists, &lists->entries[id]), key)) id++;
  bool is_new = id == lists->count;
  if (is_new ? id == MAX_LISTS : text_equal(value_of(lists, &lists->entries[id]), value)) return;

  uint32_t offset = (uint32_t)lists->text.size;
  char *room = buffer_extend(&lists->text, key.size + value.size);
  if (!room) return;
  memcpy(mempcpy(room, key.bytes, key.size), value.bytes, value.size);
  struct list_entry old = lists->entries[id];
  lists->entries[id] = (struct list_entry){offset, (uint16_t)key.size, (uint16_t)value.size, true};
  if (is_new) {
    lists->count++;
  } else {
    drop_text(lists, old);
  }
}

void lists_encode(struct lists *lists, bool everything, struct block_writer *writer) {
  for (struct list_entry *entry = lists->entries; entry < lists->entries + lists->count; entry++) {
    if (!everything && !entry->has_changed) continue;
    record_begin(writer, RECORD_LIST, (size_t)entry->key_size + entry->value_size);
    put_text(writer, key_of(lists, entry));
    put_text(writer, value_of(lists, entry));
    record_end(writer);
    entry->has_changed = false;
  }
}
