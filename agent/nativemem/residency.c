#include "agent/nativemem/residency.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { PAGES_AT_ONCE = 4096, MOST_CALLS = 1024 };

static bool is_unmapped(uintptr_t page) {
  unsigned char state;
  return mincore((void *)page, 1, &state) != 0 && errno == ENOMEM;
}

// The kernel refuses a range with any hole. One whose two ends are in holes is taken to be one.
static uint64_t count_absent(uintptr_t start, size_t pages, size_t page_size,
                             struct residency *all) {
  static unsigned char states[PAGES_AT_ONCE];
  uintptr_t end = start + pages * page_size;
  if (mincore((void *)start, end - start, states) == 0) {
    size_t present = 0;
    for (size_t i = 0; i < pages; i++) present += states[i] & 1;
    return pages - present;
  }
  if (errno != ENOMEM) return 0;
  if (is_unmapped(start) && is_unmapped(end - page_size)) {
    if (!all->hole_end) all->hole_start = all->hole_end = start;
    if (all->hole_end == start) all->hole_end = end;
    return pages;
  }
  if (pages == 1) return 1;
  uint64_t in_first_half = count_absent(start, pages / 2, page_size, all);
  return in_first_half +
         count_absent(start + pages / 2 * page_size, pages - pages / 2, page_size, all);
}

struct residency residency_of(uintptr_t start, uintptr_t end) {
  size_t page_size = (size_t)getpagesize();
  size_t first = howmany(start, page_size);
  size_t pages = end / page_size > first ? end / page_size - first : 0;
  size_t step = howmany(pages, (size_t)PAGES_AT_ONCE * MOST_CALLS) * PAGES_AT_ONCE;
  struct residency all = {0};
  for (size_t done = 0; done < pages; done += step) {
    size_t covered = MIN(pages - done, step);
    size_t asked = MIN(covered, PAGES_AT_ONCE);
    uint64_t absent = count_absent((first + done) * page_size, asked, page_size, &all);
    all.absent_bytes += absent * covered / asked * page_size;
  }
  return all;
}
