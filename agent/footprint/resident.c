#include "agent/footprint/resident.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

bool resident_totals(struct resident_totals *totals) {
  FILE *status = fopen("/proc/self/status", "re");
  if (!status) return false;
  *totals = (struct resident_totals){0};
  uint64_t all = 0;
  const struct {
    const char *name;
    uint64_t *bytes;
  } fields[] = {{"VmRSS:", &all},
                {"RssFile:", &totals->files},
                {"RssShmem:", &totals->shared},
                {"HugetlbPages:", &totals->huge},
                {"VmSwap:", &totals->swapped}};
  for (char line[128]; fgets(line, sizeof line, status);) {
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
      size_t size = strlen(fields[i].name);
      if (strncmp(line, fields[i].name, size) != 0) continue;
      *fields[i].bytes = strtoull(line + size, NULL, 10) * 1024;
    }
  }
  fclose(status);
  totals->anonymous = all - MIN(all, totals->files + totals->shared);
  return all > 0;
}

// Only the lowest bit of each flag has a meaning. The product adds a word's bytes up.
static uint64_t count_flags(const unsigned char *flags, size_t size) {
  const uint64_t lowest_bits = 0x0101010101010101;
  uint64_t count = 0, word;
  size_t i = 0;
  for (; i + sizeof word <= size; i += sizeof word) {
    memcpy(&word, flags + i, sizeof word);
    count += (word & lowest_bits) * lowest_bits >> 56;
  }
  for (; i < size; i++) count += flags[i] & 1;
  return count;
}

uint64_t resident_in(uintptr_t low, uintptr_t high) {
  unsigned char flags[4096];
  uintptr_t page = (uintptr_t)getpagesize();
  uint64_t bytes = 0;
  for (uintptr_t from = low & -page; low < high && from < high; from += sizeof flags * page) {
    size_t pages = MIN(howmany(high - from, page), sizeof flags);
    uintptr_t to = from + pages * page;
    if (mincore((void *)from, to - from, flags) != 0) continue;
    bytes += count_flags(flags, pages) * page;
    if (from < low && flags[0] & 1) bytes -= low - from;
    if (to > high && flags[pages - 1] & 1) bytes -= to - high;
  }
  return bytes;
}
