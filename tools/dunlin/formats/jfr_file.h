// A Flight Recorder file is a series of chunks, each with its events and all the constants that
// they name. One chunk is held at a time.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_FILE_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_FILE_H

#include <stdio.h>

#include "tools/dunlin/formats/jfr_encoding.h"
#include "tools/dunlin/formats/jfr_types.h"
#include "tools/dunlin/query/moment.h"

// A key never changes its meaning, because the JDK keeps a chunk's constants for the next. And
// equal constants keep their key, because `jfr view` groups by keys.
struct jfr_pool {
  struct id_map keys;  // by the hash of a constant's fields
  uint32_t last_key;
  struct id_map present;  // the keys in this chunk
  struct builder entries;
};

struct jfr_file {
  FILE *out;
  uint64_t origin_ns;  // of the ticks, which are nanoseconds
  struct builder metadata;
  uint32_t chunk;        // the number of this one, from 1
  struct builder draft;  // the fields of the next event or constant
  struct builder events;
  struct jfr_pool pools[JFR_POOLS_END];
};

struct jfr_file jfr_file_create(FILE *out, uint64_t origin_ns);

static inline uint64_t jfr_ticks(const struct jfr_file *file, uint64_t time_ns) {
  return time_ns - file->origin_ns;
}

// These three take the draft, and leave it empty.
void jfr_add_event(struct jfr_file *file, enum jfr_type type);
void jfr_add_constant_as(struct jfr_file *file, enum jfr_type type, uint32_t key);
// Gives the key that an equal constant had, or else `wish`, or if that is 0 the next one.
uint32_t jfr_add_constant(struct jfr_file *file, enum jfr_type type, uint32_t wish);

bool jfr_chunk_is_full(const struct jfr_file *file);

// Writes the chunk, which covers `range`, and starts another.
void jfr_end_chunk(struct jfr_file *file, struct range range);

void jfr_file_release(struct jfr_file *file);

#endif
