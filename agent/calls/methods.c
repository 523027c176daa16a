#include "agent/calls/methods.h"

#include <sys/param.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lockfree/pages.h"

enum { HOLDER, NAME, DESCRIPTOR, SOURCE_FILE, TEXTS };
enum { MEMORY_PER_BUCKET = 256, LARGEST = 1 << 28, ATTEMPTS = 16 };

// A text, or the offsets of the three texts that make a method. Each is kept once.
struct entry {
  uint32_t next;
  uint32_t row;  // 0 for a text
  uint32_t size;
  char bytes[];
};

struct row {
  struct method method;
  _Atomic(uint32_t) texts[TEXTS];  // offsets in the table
  _Atomic(uint32_t) own_offset;
};

// One mapping holds this, the buckets, the rows and the entries.
struct methods {
  uint32_t epoch;
  size_t mapping_size, bucket_count, row_capacity;
  struct quota *quota;
  struct quota share;
  struct row *rows;
  _Atomic(uint32_t) row_count, entries_end;
  _Atomic(uint32_t) buckets[];
};

struct methods *methods_create(uint32_t epoch, size_t memory, struct quota *quota) {
  memory = MIN(memory, LARGEST);
  size_t bucket_count = memory / MEMORY_PER_BUCKET + 1;
  size_t row_capacity = MIN(memory / sizeof(struct row), (1U << METHOD_INDEX_BITS) - 1);
  size_t rows_start = round_to_cache_line(sizeof(struct methods) + bucket_count * sizeof(uint32_t));
  size_t entries_start = rows_start + (row_capacity + 1) * sizeof(struct row);
  if (!quota_take(quota, rows_start)) return NULL;
  struct methods *methods = pages_reserve(entries_start + memory);
  if (!methods) return NULL;
  *methods = (struct methods){
      .epoch = epoch,
      .mapping_size = entries_start + memory,
      .bucket_count = bucket_count,
      .row_capacity = row_capacity,
      .quota = quota,
      .share = {.limit = memory, .taken = rows_start},
      .rows = (struct row *)((char *)methods + rows_start),
      .entries_end = (uint32_t)entries_start,
  };
  return methods;
}

void methods_destroy(struct methods *methods) {
  if (methods) pages_release(methods, methods->mapping_size);
}

static bool pay(struct methods *methods, size_t size) {
  return quota_take(&methods->share, size) && quota_take(methods->quota, size);
}

static struct entry *entry_at(const struct methods *methods, uint32_t offset) {
  return (struct entry *)((char *)methods + offset);
}

static _Atomic(uint32_t) *bucket_of(struct methods *methods, struct text key) {
  return &methods->buckets[XXH3_64bits(key.bytes, key.size) % methods->bucket_count];
}

static uint32_t find_from(const struct methods *methods, uint32_t offset, struct text key,
                          bool is_method) {
  for (; offset; offset = entry_at(methods, offset)->next) {
    const struct entry *entry = entry_at(methods, offset);
    if ((entry->row != 0) == is_method && text_equal((struct text){entry->bytes, entry->size}, key))
      break;
  }
  return offset;
}

static uint32_t find(struct methods *methods, struct text key, bool is_method) {
  // Acquire: pairs with the release in add.
  uint32_t head = atomic_load_explicit(bucket_of(methods, key), memory_order_acquire);
  return find_from(methods, head, key, is_method);
}

// Gives an equal entry if another thread was quicker. One that keeps losing its place in the bucket
// is still good, and only goes unshared.
static uint32_t add(struct methods *methods, struct text key, uint32_t row) {
  uint32_t size = (uint32_t)roundup(sizeof(struct entry) + key.size, sizeof(uint32_t));
  if (!pay(methods, size)) return 0;
  uint32_t offset = atomic_fetch_add_explicit(&methods->entries_end, size, memory_order_relaxed);
  struct entry *entry = entry_at(methods, offset);
  *entry = (struct entry){.row = row, .size = (uint32_t)key.size};
  if (key.size) memcpy(entry->bytes, key.bytes, key.size);

  _Atomic(uint32_t) *bucket = bucket_of(methods, key);
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    // Acquire, and release below: each pairs with the other, and with the acquire in find.
    uint32_t head = entry->next = atomic_load_explicit(bucket, memory_order_acquire);
    uint32_t equal = find_from(methods, head, key, row != 0);
    if (equal) return equal;
    if (atomic_compare_exchange_strong_explicit(bucket, &head, offset, memory_order_release,
                                                memory_order_relaxed)) {
      break;
    }
  }
  return offset;
}

static uint32_t add_row(struct methods *methods, const uint32_t texts[TEXTS]) {
  if (methods_count(methods) == methods->row_capacity || !pay(methods, sizeof(struct row)))
    return 0;
  uint32_t index = atomic_fetch_add_explicit(&methods->row_count, 1, memory_order_relaxed) + 1;
  if (index > methods->row_capacity) return 0;
  struct row *row = &methods->rows[index];
  for (int i = 0; i < TEXTS; i++) atomic_init(&row->texts[i], texts[i]);
  // Release: pairs with the acquire in methods_at.
  atomic_store_explicit(&row->own_offset, (uint32_t)((char *)row - (char *)methods),
                        memory_order_release);
  return index;
}

uint32_t methods_add_up_to(struct methods *methods, const struct method_names *names,
                           uint32_t limit) {
  const struct text given[] = {names->holder, names->name, names->descriptor, names->source_file};
  bool is_full = methods_count(methods) >= limit;
  uint32_t texts[TEXTS];
  for (int i = 0; i < TEXTS; i++) {
    texts[i] = find(methods, given[i], false);
    if (!texts[i] && (is_full || !(texts[i] = add(methods, given[i], 0)))) return 0;
  }
  struct text key = {(const char *)texts, SOURCE_FILE * sizeof *texts};
  uint32_t entry = find(methods, key, true);
  if (!entry) {
    uint32_t row = is_full ? 0 : add_row(methods, texts);
    if (!row || row > limit || !(entry = add(methods, key, row))) return 0;
  }
  uint32_t index = entry_at(methods, entry)->row;
  if (names->source_file.size > 0) {
    // Release: pairs with the acquire in text_in.
    atomic_store_explicit(&methods->rows[index].texts[SOURCE_FILE], texts[SOURCE_FILE],
                          memory_order_release);
  }
  return index;
}

uint32_t methods_add(struct methods *methods, const struct method_names *names) {
  uint32_t index = methods_add_up_to(methods, names, UINT32_MAX);
  return index ? methods->epoch << METHOD_INDEX_BITS | index : 0;
}

uint32_t methods_count(const struct methods *methods) {
  uint32_t count = atomic_load_explicit(&methods->row_count, memory_order_relaxed);
  return (uint32_t)MIN(count, methods->row_capacity);
}

struct method *methods_at(const struct methods *methods, uint32_t index) {
  if (index > methods->row_capacity) return NULL;
  struct row *row = &methods->rows[index];
  // Acquire: pairs with the release in add_row.
  return atomic_load_explicit(&row->own_offset, memory_order_acquire) ? &row->method : NULL;
}

static struct text text_in(const struct row *row, int which) {
  const char *table = (const char *)row - row->own_offset;
  // Acquire: pairs with the release in methods_add.
  uint32_t offset = atomic_load_explicit(&row->texts[which], memory_order_acquire);
  const struct entry *entry = entry_at((const struct methods *)table, offset);
  return (struct text){entry->bytes, entry->size};
}

struct method_names method_names_of(const struct method *method) {
  const struct row *row = (const struct row *)method;
  return (struct method_names){text_in(row, HOLDER), text_in(row, NAME), text_in(row, DESCRIPTOR),
                               text_in(row, SOURCE_FILE)};
}
