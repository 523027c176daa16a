#include "agent/native/frame_map.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/native/fde_search.h"
#include "agent/native/rule_cache.h"

enum {
  CODE_PER_BIT = 8,
  WORD_BITS = 64,
  CODE_PER_REGION = 32 << 10,
  MOST_REGIONS = 2048,
  SMALLEST_SHARE = 6,  // a map takes at most one part in this many of the allowance
};

enum region_state { REGION_EMPTY, REGION_WANTED, REGION_FILLED };

struct frame_map {
  _Atomic uint8_t regions[MOST_REGIONS];
  _Atomic uint64_t words[];
};

static size_t last_region(const struct image *image) {
  return (image->end - image->begin) / CODE_PER_REGION;
}

struct frame_map *frame_map_create(const struct image *image, struct allowance *allowance) {
  size_t words = (image->end - image->begin) / CODE_PER_BIT / WORD_BITS + 1;
  size_t size = sizeof(struct frame_map) + words * sizeof(uint64_t);
  if (last_region(image) >= MOST_REGIONS || size > allowance->limit / SMALLEST_SHARE) return NULL;
  void *map = allowance_resize(allowance, NULL, 0, size);
  return map ? memset(map, 0, size) : NULL;  // takes the page faults here, and not in handlers
}

static size_t bit_of(const struct image *image, uintptr_t address) {
  return (address - image->begin) / CODE_PER_BIT;
}

static _Atomic uint64_t *word_of(const struct image *image, size_t bit) {
  return &image->frame_map->words[bit / WORD_BITS];
}

bool frame_map_is_linked(const struct image *image, uintptr_t address) {
  size_t bit = bit_of(image, address);
  return atomic_load_explicit(word_of(image, bit), memory_order_relaxed) >> bit % WORD_BITS & 1;
}

void frame_map_prefetch(const struct image *image, uintptr_t address) {
  __builtin_prefetch(word_of(image, bit_of(image, address)));
}

// A race can turn a filled region back into a wanted one, which only repeats the work.
void frame_map_request(const struct image *image, uintptr_t address) {
  _Atomic uint8_t *state = &image->frame_map->regions[(address - image->begin) / CODE_PER_REGION];
  if (atomic_load_explicit(state, memory_order_relaxed) == REGION_EMPTY) {
    atomic_store_explicit(state, REGION_WANTED, memory_order_relaxed);
  }
}

// Sets the bits that lie wholly in [from, to).
static void mark(const struct image *image, uintptr_t from, uintptr_t to) {
  if (!image_holds(image, from) || to <= from || to > image->end) return;
  size_t end = bit_of(image, to);
  for (size_t bit = bit_of(image, from + CODE_PER_BIT - 1); bit < end;) {
    size_t count = WORD_BITS - bit % WORD_BITS;
    if (count > end - bit) count = end - bit;
    uint64_t ones = UINT64_MAX >> (WORD_BITS - count) << bit % WORD_BITS;
    _Atomic uint64_t *word = word_of(image, bit);
    atomic_store_explicit(word, atomic_load_explicit(word, memory_order_relaxed) | ones,
                          memory_order_relaxed);
    bit += count;
  }
}

// Rows that differ only in other registers are joined, so that no bit is lost between them.
struct stretch {
  const struct image *image;
  uintptr_t from;
  uintptr_t to;
};

static void add_row(const struct cfi_frame *frame, uintptr_t from, uintptr_t to, void *argument) {
  struct stretch *stretch = argument;
  struct rule rule;
  if (!rule_from_cfi(frame, &rule) || !rule_is_linked(rule)) return;
  if (from != stretch->to) {
    mark(stretch->image, stretch->from, stretch->to);
    stretch->from = from;
  }
  stretch->to = to;
}

static void add_function(uintptr_t fde, void *stretch) {
  cfi_visit_rows(fde, add_row, stretch);
}

void frame_map_serve_requests(const struct image *image) {
  for (size_t region = 0; region <= last_region(image); region++) {
    _Atomic uint8_t *state = &image->frame_map->regions[region];
    if (atomic_load_explicit(state, memory_order_relaxed) != REGION_WANTED) continue;
    atomic_store_explicit(state, REGION_FILLED, memory_order_relaxed);
    uintptr_t begin = image->begin + region * CODE_PER_REGION;
    struct stretch stretch = {.image = image};
    fde_search_each(image, begin, begin + CODE_PER_REGION, add_function, &stretch);
    mark(image, stretch.from, stretch.to);
  }
}
