#include "tools/dunlin/formats/jfr_file.h"

#include <endian.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/support/human.h"

// Each chunk repeats the stacks that it needs, so smaller ones make a larger file.
enum { FULL_CHUNK_BYTES = 16 << 20, MOST_KEYS_REMEMBERED = 1 << 17 };

// Big-endian.
struct __attribute__((packed)) header {
  char magic[4];
  uint16_t major, minor;
  uint64_t size, checkpoint_offset, metadata_offset;
  uint64_t start_ns, duration_ns, start_ticks, ticks_per_second;
  uint32_t flags;
};

enum { HAS_COMPRESSED_NUMBERS = 1 };

struct jfr_file jfr_file_create(FILE *out, uint64_t origin_ns) {
  struct jfr_file file = {.out = out, .origin_ns = origin_ns, .chunk = 1};
  jfr_put_metadata(&file.metadata, origin_ns);
  for (int type = 0; type < JFR_POOLS_END; type++) {
    file.pools[type].keys = file.pools[type].present = map_create();
  }
  return file;
}

static struct text take_draft(struct jfr_file *file) {
  struct text fields = {file->draft.bytes, file->draft.size};
  file->draft.size = 0;
  return fields;
}

void jfr_add_event(struct jfr_file *file, enum jfr_type type) {
  jfr_put_record(&file->events, type, take_draft(file));
}

void jfr_add_constant_as(struct jfr_file *file, enum jfr_type type, uint32_t key) {
  struct jfr_pool *pool = &file->pools[type];
  struct text fields = take_draft(file);
  if (id_map_get(&pool->present, key) != 0) return;
  map_put(&pool->present, key, 1);
  jfr_put_number(&pool->entries, key);
  builder_add(&pool->entries, fields);
}

uint32_t jfr_add_constant(struct jfr_file *file, enum jfr_type type, uint32_t wish) {
  struct jfr_pool *pool = &file->pools[type];
  uint64_t hash = XXH3_64bits(file->draft.bytes, file->draft.size);
  uint32_t key = id_map_get(&pool->keys, hash);
  if (key == 0) {
    key = wish != 0 ? wish : ++pool->last_key;
    map_put(&pool->keys, hash, key);
  }
  jfr_add_constant_as(file, type, key);
  return key;
}

bool jfr_chunk_is_full(const struct jfr_file *file) {
  size_t size = file->events.size;
  for (int type = 0; type < JFR_POOLS_END; type++) size += file->pools[type].entries.size;
  return size >= FULL_CHUNK_BYTES;
}

// The JDK refuses an empty pool.
static void add_checkpoint(struct jfr_file *file, uint64_t time_ns) {
  uint64_t pool_count = 0;
  for (int type = 0; type < JFR_POOLS_END; type++) pool_count += file->pools[type].entries.size > 0;
  const uint64_t duration = 0, offset_of_previous = 0, flags = 0;
  JFR_PUT(&file->draft, jfr_ticks(file, time_ns), duration, offset_of_previous, flags, pool_count);
  for (int type = 0; type < JFR_POOLS_END; type++) {
    struct jfr_pool *pool = &file->pools[type];
    if (pool->entries.size == 0) continue;
    JFR_PUT(&file->draft, type, pool->present.count);
    builder_add(&file->draft, builder_text(&pool->entries));
    pool->entries.size = 0;
    id_map_release(&pool->present);
    if (pool->keys.count > MOST_KEYS_REMEMBERED) id_map_release(&pool->keys);
  }
  jfr_add_event(file, JFR_CHECKPOINT);
}

void jfr_end_chunk(struct jfr_file *file, struct range range) {
  // JMC drops a chunk that starts when another did, so each is early by its own few nanoseconds.
  uint64_t start_ns = range.from_ns - range.from_ns % NS_PER_MS - (file->chunk - 1) % NS_PER_MS;
  uint64_t checkpoint_offset = sizeof(struct header) + file->events.size;
  add_checkpoint(file, start_ns);
  uint64_t metadata_offset = sizeof(struct header) + file->events.size;
  struct header header = {
      .magic = "FLR",
      .major = htobe16(2),
      .size = htobe64(metadata_offset + file->metadata.size),
      .checkpoint_offset = htobe64(checkpoint_offset),
      .metadata_offset = htobe64(metadata_offset),
      .start_ns = htobe64(start_ns),
      .duration_ns = htobe64(range.to_ns - start_ns),
      .start_ticks = htobe64(jfr_ticks(file, start_ns)),
      .ticks_per_second = htobe64(NS_PER_SECOND),
      .flags = htobe32(HAS_COMPRESSED_NUMBERS),
  };
  fwrite(&header, sizeof header, 1, file->out);
  fwrite(file->events.bytes, 1, file->events.size, file->out);
  fwrite(file->metadata.bytes, 1, file->metadata.size, file->out);
  file->events.size = 0;
  file->chunk++;
}

void jfr_file_release(struct jfr_file *file) {
  for (int type = 0; type < JFR_POOLS_END; type++) {
    id_map_release(&file->pools[type].keys);
    id_map_release(&file->pools[type].present);
    free(file->pools[type].entries.bytes);
  }
  free(file->metadata.bytes);
  free(file->draft.bytes);
  free(file->events.bytes);
}
