#include "tools/dunlin/page/threads.h"

#include <ctype.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/page/sheet.h"
#include "tools/dunlin/support/memory.h"

struct threads threads_create(void) {
  return (struct threads){symbols_create(), THREADS_EACH, map_create()};
}

void threads_release(struct threads *threads) {
  symbols_release(&threads->symbols);
  id_map_release(&threads->busiest);
}

// The digit of `C2 CompilerThread0` or `G1 Conc#1` that comes first is no thread's number.
static struct text pool_of(struct text name, struct builder *pool) {
  bool has_title = name.size > 2 && isupper((unsigned char)name.bytes[0]) && name.bytes[2] == ' ';
  for (size_t i = 0; i < name.size; i++) {
    if (!isdigit((unsigned char)name.bytes[i]) || (has_title && i == 1)) {
      builder_add(pool, (struct text){&name.bytes[i], 1});
    } else if (i == 0 || !isdigit((unsigned char)name.bytes[i - 1])) {
      builder_add_string(pool, "*");
    }
  }
  return builder_text(pool);
}

static uint32_t add(struct threads *threads, struct text name, struct text jvm) {
  if (threads->symbols.count == 1 << THREAD_BITS) return OTHER_THREADS;
  return symbols_add(&threads->symbols, &(struct symbol){name, .descriptor = jvm});
}

uint32_t threads_find(struct threads *threads, struct text name, struct text jvm) {
  struct builder pool = {0};
  if (threads->detail >= THREADS_BY_POOL) name = pool_of(name, &pool);
  if (threads->detail >= THREADS_ACROSS_JVMS) jvm = text_of("");
  uint32_t id = threads->detail == THREADS_BUSIEST
                    ? id_map_get(&threads->busiest, XXH3_64bits(name.bytes, name.size))
                    : add(threads, name, jvm);
  free(pool.bytes);
  return id;
}

static int by_weight(const void *left, const void *right, void *state) {
  const double *weights = state;
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  if (weights[a] != weights[b]) return weights[a] < weights[b] ? 1 : -1;
  return (a > b) - (a < b);
}

static void admit_busiest(struct threads *threads, const struct symbols *old, const double *weights,
                          size_t most) {
  uint32_t *ranked = allocate(old->count, sizeof *ranked);
  for (uint32_t id = 1; id < old->count; id++) ranked[id - 1] = id;
  qsort_r(ranked, old->count - 1, sizeof *ranked, by_weight, (void *)weights);
  for (size_t i = 0; i < most && i < old->count - 1; i++) {
    struct text name = old->items[ranked[i]].name;
    map_put(&threads->busiest, XXH3_64bits(name.bytes, name.size), add(threads, name, text_of("")));
  }
  free(ranked);
}

uint32_t *threads_group(struct threads *threads, const double *weights, size_t most) {
  struct threads old = *threads;
  *threads = threads_create();
  threads->detail = old.detail == THREADS_BUSIEST ? THREADS_BUSIEST : old.detail + 1;
  if (threads->detail == THREADS_BUSIEST) admit_busiest(threads, &old.symbols, weights, most);
  uint32_t *moved = allocate(old.symbols.count, sizeof *moved);
  for (size_t id = 1; id < old.symbols.count; id++) {
    moved[id] = threads_find(threads, old.symbols.items[id].name, old.symbols.items[id].descriptor);
  }
  threads_release(&old);
  return moved;
}
