// The tables that all profiles of one OTLP message share. No entry comes twice.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_OTLP_DICTIONARY_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_OTLP_DICTIONARY_H

#include "tools/dunlin/formats/packing.h"

// In the order of their fields.
enum otlp_table {
  OTLP_MAPPINGS,
  OTLP_LOCATIONS,
  OTLP_FUNCTIONS,
  OTLP_LINKS,
  OTLP_STRINGS,
  OTLP_ATTRIBUTES,
  OTLP_STACKS,
  OTLP_TABLES
};

struct otlp_entries {
  struct builder packed;  // a Dictionary with only this table
  struct otlp_extent {
    size_t start, size;
  } * extents;  // of each entry's content
  size_t count;
  size_t capacity;
  struct id_map by_hash;  // an index, plus one
};

// Start from zero, and then clear it.
struct otlp_dictionary {
  struct otlp_entries tables[OTLP_TABLES];
  uint64_t digest;  // of all entries
  struct builder scratch;
};

// Leaves each table with its empty entry.
void otlp_dictionary_clear(struct otlp_dictionary *dictionary);

// These find or add, and give the index.
int32_t otlp_dictionary_string(struct otlp_dictionary *dictionary, const char *string);
int32_t otlp_dictionary_entry(struct otlp_dictionary *dictionary, enum otlp_table table,
                              const ProtobufCMessage *entry);

static inline size_t otlp_dictionary_size(const struct otlp_dictionary *dictionary) {
  size_t size = 0;
  for (int i = 0; i < OTLP_TABLES; i++) size += dictionary->tables[i].packed.size;
  return size;
}

// Adds a Request with only the dictionary.
void otlp_dictionary_pack(struct otlp_dictionary *dictionary, struct builder *out);

void otlp_dictionary_release(struct otlp_dictionary *dictionary);

#endif
