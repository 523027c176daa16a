#include "tools/dunlin/formats/otlp_dictionary.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/formats/otlp.pb-c.h"

enum { TRACE_ID_BYTES = 16, SPAN_ID_BYTES = 8 };

static void append(struct otlp_entries *entries, enum otlp_table table, struct text content) {
  ProtobufCBinaryData entry = packed_bytes(content);
  Otlp__Dictionary part = OTLP__DICTIONARY__INIT;
  size_t *counts[OTLP_TABLES] = {
      &part.n_mapping_table, &part.n_location_table,  &part.n_function_table, &part.n_link_table,
      &part.n_string_table,  &part.n_attribute_table, &part.n_stack_table};
  *counts[table] = 1;
  part.mapping_table = part.location_table = part.function_table = part.link_table =
      part.string_table = part.attribute_table = part.stack_table = &entry;
  pack_into(&entries->packed, &part.base);
  entries->extents =
      reserve(entries->extents, &entries->capacity, entries->count + 1, sizeof *entries->extents);
  entries->extents[entries->count++] =
      (struct otlp_extent){entries->packed.size - content.size, content.size};
}

static int32_t intern(struct otlp_dictionary *dictionary, enum otlp_table table,
                      struct text content) {
  struct otlp_entries *entries = &dictionary->tables[table];
  uint64_t key = XXH3_64bits(content.bytes, content.size);
  for (uint32_t id; (id = id_map_get(&entries->by_hash, key)) != 0; key++) {
    struct otlp_extent known = entries->extents[id - 1];
    if (text_equal(content, (struct text){entries->packed.bytes + known.start, known.size})) {
      return (int32_t)id - 1;
    }
  }
  append(entries, table, content);
  map_put(&entries->by_hash, key, (uint32_t)entries->count);
  dictionary->digest += key;
  return (int32_t)entries->count - 1;
}

int32_t otlp_dictionary_string(struct otlp_dictionary *dictionary, const char *string) {
  return intern(dictionary, OTLP_STRINGS, text_of(string));
}

int32_t otlp_dictionary_entry(struct otlp_dictionary *dictionary, enum otlp_table table,
                              const ProtobufCMessage *entry) {
  dictionary->scratch.size = 0;
  pack_into(&dictionary->scratch, entry);
  return intern(dictionary, table, builder_text(&dictionary->scratch));
}

void otlp_dictionary_clear(struct otlp_dictionary *dictionary) {
  dictionary->digest = 0;
  for (enum otlp_table table = 0; table < OTLP_TABLES; table++) {
    struct otlp_entries *entries = &dictionary->tables[table];
    if (entries->count > 0) id_map_release(&entries->by_hash);
    entries->by_hash = map_create();
    entries->packed.size = entries->count = 0;
    if (table != OTLP_LINKS) intern(dictionary, table, text_of(""));
  }
  // Some readers insist on ids of full length.
  static uint8_t zeros[TRACE_ID_BYTES];
  Otlp__Link link = OTLP__LINK__INIT;
  link.trace_id = (ProtobufCBinaryData){TRACE_ID_BYTES, zeros};
  link.span_id = (ProtobufCBinaryData){SPAN_ID_BYTES, zeros};
  otlp_dictionary_entry(dictionary, OTLP_LINKS, &link.base);
}

void otlp_dictionary_pack(struct otlp_dictionary *dictionary, struct builder *out) {
  dictionary->scratch.size = 0;
  for (int i = 0; i < OTLP_TABLES; i++) {
    builder_add(&dictionary->scratch, builder_text(&dictionary->tables[i].packed));
  }
  Otlp__Request part = OTLP__REQUEST__INIT;
  part.dictionary = packed_bytes(builder_text(&dictionary->scratch));
  pack_into(out, &part.base);
}

void otlp_dictionary_release(struct otlp_dictionary *dictionary) {
  for (int i = 0; i < OTLP_TABLES; i++) {
    free(dictionary->tables[i].packed.bytes);
    free(dictionary->tables[i].extents);
    id_map_release(&dictionary->tables[i].by_hash);
  }
  free(dictionary->scratch.bytes);
}
