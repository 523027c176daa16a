#include "agent/footprint/allocator.h"

#include <dlfcn.h>
#include <stddef.h>

#include "agent/footprint/glibc_arenas.h"

static int (*mallctl)(const char *name, void *old, size_t *old_size, void *new, size_t new_size);

static bool comes_with_malloc(const char *symbol) {
  Dl_info of_malloc, of_symbol;
  return dladdr(dlsym(RTLD_DEFAULT, "malloc"), &of_malloc) &&
         dladdr(dlsym(RTLD_DEFAULT, symbol), &of_symbol) &&
         of_malloc.dli_fbase == of_symbol.dli_fbase;
}

static size_t jemalloc_number(const char *name) {
  size_t number = 0, size = sizeof number;
  return mallctl(name, &number, &size, NULL, 0) == 0 ? number : 0;
}

const char *allocator_find(void) {
  if (comes_with_malloc("mallctl")) {
    mallctl = dlsym(RTLD_DEFAULT, "mallctl");
    return jemalloc_number("stats.resident") ? "jemalloc" : NULL;
  }
  return comes_with_malloc("gnu_get_libc_version") && glibc_arenas_find() ? "glibc" : NULL;
}

bool allocator_held(int64_t deadline, uint64_t *bytes) {
  if (!mallctl) return glibc_arenas_held(deadline, bytes);
  // A new epoch adds up running totals, and holds each lock only while it copies a few of them.
  uint64_t epoch = 1;
  mallctl("epoch", NULL, NULL, &epoch, sizeof epoch);
  size_t resident = jemalloc_number("stats.resident"), in_use = jemalloc_number("stats.allocated");
  *bytes = resident > in_use ? resident - in_use : 0;
  return true;
}
