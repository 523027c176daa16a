#include "agent/base/allowance.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t whole_pages(size_t size) {
  size_t page = (size_t)getpagesize();
  return (size + page - 1) & ~(page - 1);
}

void *allowance_resize(struct allowance *allowance, void *memory, size_t old_size,
                       size_t new_size) {
  if (new_size > SIZE_MAX / 2) return NULL;
  size_t used = allowance->used - whole_pages(old_size) + whole_pages(new_size);
  if (used > allowance->limit) return NULL;
  void *resized =
      memory ? mremap(memory, old_size, new_size, MREMAP_MAYMOVE)
             : mmap(NULL, new_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (resized == MAP_FAILED) return NULL;
  allowance->used = used;
  return resized;
}

void allowance_free(struct allowance *allowance, void *memory, size_t size) {
  if (!memory) return;
  munmap(memory, size);
  allowance->used -= whole_pages(size);
}
