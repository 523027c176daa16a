#include "lockfree/pages.h"

#include <stdint.h>
#include <sys/mman.h>

void *pages_reserve(size_t size) {
  void *pages =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return NULL;
  // One touch would make 2 MiB resident. This fails only on a kernel that has no huge pages.
  (void)madvise(pages, size, MADV_NOHUGEPAGE);
  return pages;
}

void pages_release(void *pages, size_t size) {
  munmap(pages, size);
}

void pages_clear(void *pages, size_t size) {
  if (madvise(pages, size, MADV_DONTNEED) == 0) return;
  // The process has locked its memory.
  for (uint64_t *word = pages; word < (uint64_t *)pages + size / sizeof *word; word++) {
    __atomic_store_n(word, 0, __ATOMIC_RELAXED);
  }
}
