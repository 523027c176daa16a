#include "agent/recording/facts.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/recording/dictionary.h"

void facts_init(struct facts *facts) {
  facts->allowance.limit = FACTS_MEMORY;
  facts->properties.allowance = &facts->allowance;
}

void facts_release(struct facts *facts) {
  buffer_release(&facts->properties);
}

struct stored_property {
  struct text key;
  struct text value;
  size_t size;
};

static struct stored_property property_at(const struct facts *facts, size_t offset) {
  struct text key = text_of((const char *)facts->properties.data + offset);
  struct text value = text_of(key.bytes + key.size + 1);
  return (struct stored_property){key, value, key.size + value.size + 2};
}

static bool append_property(struct facts *facts, struct text key, struct text value) {
  char *room = buffer_extend(&facts->properties, key.size + value.size + 2);
  if (!room) return false;
  char *key_end = mempcpy(room, key.bytes, key.size);
  char *value_end = mempcpy(key_end + 1, value.bytes, value.size);
  *key_end = *value_end = '\0';
  facts->has_new_property = true;
  return true;
}

void facts_set_property(struct facts *facts, const char *key, const char *value) {
  struct text new_key = text_cut(text_of(key), MAX_PROPERTY_BYTES);
  struct text new_value = text_cut(text_of(value), MAX_PROPERTY_BYTES);
  for (size_t offset = 0; offset < facts->properties.size;) {
    struct stored_property old = property_at(facts, offset);
    if (text_equal(old.key, new_key)) {
      if (text_equal(old.value, new_value) || !append_property(facts, new_key, new_value)) return;
      char *gap = (char *)facts->properties.data + offset;
      facts->properties.size -= old.size;
      memmove(gap, gap + old.size, facts->properties.size - offset);
      return;
    }
    offset += old.size;
  }
  (void)append_property(facts, new_key, new_value);
}

void facts_set_counter(struct facts *facts, const char *name, uint64_t value) {
  uint32_t id = 0;
  while (id < facts->counter_count && strcmp(facts->counters[id].name, name) != 0) id++;
  if (id == facts->counter_count) {
    size_t size = strlen(name) + 1;
    if (id == MAX_RUN_COUNTERS || size > COUNTER_NAME_SIZE) return;
    memcpy(facts->counters[id].name, name, size);
    facts->counters[id].has_changed = true;
    facts->counter_count++;
  }
  facts->counters[id].has_changed |= facts->counters[id].value != value;
  facts->counters[id].value = value;
}

void facts_each(const struct facts *facts, void (*visit)(const char *key, const char *value)) {
  for (size_t offset = 0; offset < facts->properties.size;) {
    struct stored_property property = property_at(facts, offset);
    visit(property.key.bytes, property.value.bytes);
    offset += property.size;
  }
  for (uint32_t id = 0; id < facts->counter_count; id++) {
    char digits[sizeof "18446744073709551615"];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, facts->counters[id].value);
    visit(facts->counters[id].name, digits);
  }
}

static void encode_properties(const struct facts *facts, struct block_writer *writer) {
  // A size takes the place of each NUL, and one more byte for text of 128 bytes or more.
  record_begin(writer, RECORD_PROPERTIES, facts->properties.size + facts->properties.size / 128);
  column_begin(writer);
  for (size_t offset = 0; offset < facts->properties.size;) {
    struct stored_property property = property_at(facts, offset);
    put_text(writer, property.key);
    put_text(writer, property.value);
    offset += property.size;
  }
  column_end(writer);
  put_varint(writer, facts->revised_ms);
  record_end(writer);
}

static void encode_counter_names(const struct facts *facts, struct block_writer *writer) {
  record_begin(writer, RECORD_COUNTER_NAMES, (size_t)facts->counter_count * COUNTER_NAME_SIZE);
  column_begin(writer);
  for (uint32_t id = 0; id < facts->counter_count; id++) {
    put_text(writer, text_of(facts->counters[id].name));
  }
  column_end(writer);
  record_end(writer);
}

static void encode_counters(struct facts *facts, bool everything, struct block_writer *writer) {
  record_begin(writer, RECORD_COUNTERS, (size_t)facts->counter_count * 2 * MAX_VARINT_BYTES);
  column_begin(writer);
  for (uint32_t id = 0; id < facts->counter_count; id++) {
    if (!everything && !facts->counters[id].has_changed) continue;
    put_varint(writer, id);
    put_varint(writer, facts->counters[id].value);
    facts->counters[id].has_changed = false;
  }
  column_end(writer);
  record_end(writer);
}

void facts_encode(struct facts *facts, bool everything, struct block_writer *writer) {
  if (everything || facts->has_new_property) encode_properties(facts, writer);
  if (everything || facts->named_counters < facts->counter_count) {
    encode_counter_names(facts, writer);
  }
  encode_counters(facts, everything, writer);
  facts->has_new_property = false;
  facts->named_counters = facts->counter_count;
}
