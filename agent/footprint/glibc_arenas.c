#include "agent/footprint/glibc_arenas.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "agent/footprint/resident.h"
#include "agent/os/clock.h"
#include "agent/os/safe_read.h"

struct chunk {
  uint64_t previous_size, size, next, previous;
};

enum { FAST_LISTS = 10, LISTS = 127 };

// `struct malloc_state`, from its 16th byte on in glibc 2.27 and later.
struct arena {
  uint64_t fast_lists[FAST_LISTS];
  uint64_t top, last_remainder;
  struct {
    uint64_t first, last;
  } lists[LISTS];
  uint32_t list_map[4];
  uint64_t next_arena;
};

enum { ARENA_HEADER = 16, SIZE_FLAGS = 7, SMALLEST_CHUNK = 32, CHUNK_STEP = 16 };
enum { MOST_ARENAS = 1 << 13, TRIES = 3, STEPS_PER_CLOCK = 256 };

// malloc_trim gives back only the whole pages within a chunk.
enum { LARGEST_UNTRIMMED = 8192 };

// Links may change while they are read, so this bounds the cost of asking about a wrong size.
static const uint64_t LARGEST_CHUNK = UINT64_C(1) << 38;

static uintptr_t main_arena;
static bool fast_links_are_masked;

struct tally {
  int64_t deadline;
  uint32_t steps;
  bool is_late;
};

// A list's head acts as a chunk whose links are its two words.
static uintptr_t head_of(uintptr_t arena, int list) {
  return arena + offsetof(struct arena, lists) + list * sizeof(uint64_t[2]) -
         offsetof(struct chunk, next);
}

static uintptr_t next_arena(uintptr_t arena) {
  return safe_read_u64(arena + offsetof(struct arena, next_arena)) + ARENA_HEADER;
}

// The last list is never used, and the arenas form a ring.
static bool is_arena(uintptr_t arena) {
  uintptr_t each = arena;
  for (int i = 0; i < MOST_ARENAS; i++) {
    uintptr_t unused = head_of(each, LISTS - 1);
    if (safe_read_u64(unused + offsetof(struct chunk, next)) != unused) return false;
    each = next_arena(each);
    if (each == arena) return true;
  }
  return false;
}

// The main arena has no exported name, but is among the C library's initialised data.
static int search_library(struct dl_phdr_info *library, size_t size, void *data) {
  (void)size;
  if (!strstr(library->dlpi_name, "/libc.so.6")) return 0;
  for (const ElfW(Phdr) *each = library->dlpi_phdr; each < library->dlpi_phdr + library->dlpi_phnum;
       each++) {
    if (each->p_type != PT_LOAD || !(each->p_flags & PF_W)) continue;
    ((uintptr_t *)data)[0] = roundup(library->dlpi_addr + each->p_vaddr, sizeof(uint64_t));
    ((uintptr_t *)data)[1] = library->dlpi_addr + each->p_vaddr + each->p_filesz;
  }
  return 1;
}

bool glibc_arenas_find(void) {
  uintptr_t data[2] = {0};
  if (!main_arena) dl_iterate_phdr(search_library, data);
  for (uintptr_t at = data[0]; !main_arena && at + sizeof(struct arena) <= data[1];
       at += sizeof(uint64_t)) {
    if (is_arena(at)) main_arena = at;
  }
  fast_links_are_masked = strverscmp(gnu_get_libc_version(), "2.32") >= 0;
  return main_arena != 0;
}

static bool has_time(struct tally *tally) {
  if (++tally->steps % STEPS_PER_CLOCK == 0) tally->is_late = clock_now() > tally->deadline;
  return !tally->is_late;
}

static uint64_t size_of(uintptr_t chunk) {
  uint64_t size = safe_read_u64(chunk + offsetof(struct chunk, size)) & ~(uint64_t)SIZE_FLAGS;
  return size < LARGEST_CHUNK ? size : 0;
}

static uint64_t resident_of(uintptr_t chunk, uint64_t size) {
  return size <= LARGEST_UNTRIMMED ? size : resident_in(chunk, chunk + size);
}

// Notices a walk that has strayed into a ring, by a mark that it moves ever more seldom.
struct ring_check {
  uintptr_t mark;
  uint64_t steps;
};

static bool has_circled(struct ring_check *check, uintptr_t chunk) {
  if (chunk == check->mark) return true;
  if (powerof2(check->steps)) check->mark = chunk;
  check->steps++;
  return false;
}

// False when the list changed under the walk.
static bool walk_list(struct tally *tally, uintptr_t head, uint64_t *bytes) {
  struct ring_check check = {0};
  for (uintptr_t previous = head; has_time(tally);) {
    uintptr_t chunk = safe_read_u64(previous + offsetof(struct chunk, next));
    if (chunk == head) return true;
    uint64_t size = size_of(chunk);
    if (safe_read_u64(chunk + offsetof(struct chunk, previous)) != previous ||
        safe_read_u64(chunk + size) != size || has_circled(&check, chunk)) {
      return false;
    }
    *bytes += resident_of(chunk, size);
    previous = chunk;
  }
  return true;
}

static uint64_t held_in_list(struct tally *tally, uintptr_t head) {
  uint64_t most = 0;
  for (int i = 0; i < TRIES; i++) {
    uint64_t bytes = 0;
    if (walk_list(tally, head, &bytes)) return bytes;
    most = MAX(most, bytes);
  }
  return most;
}

static uint64_t held_in_fast_list(struct tally *tally, uintptr_t arena, int list) {
  uint64_t size = SMALLEST_CHUNK + (uint64_t)list * CHUNK_STEP, bytes = 0;
  struct ring_check check = {0};
  uintptr_t chunk = safe_read_u64(arena + list * sizeof(uint64_t));
  while (chunk && size_of(chunk) == size && !has_circled(&check, chunk) && has_time(tally)) {
    bytes += size;
    uintptr_t link = chunk + offsetof(struct chunk, next);
    chunk = safe_read_u64(link) ^ (fast_links_are_masked ? link >> 12 : 0);
  }
  return bytes;
}

bool glibc_arenas_held(int64_t deadline, uint64_t *bytes) {
  struct tally tally = {.deadline = deadline};
  uintptr_t arena = main_arena;
  *bytes = 0;
  do {
    uintptr_t top = safe_read_u64(arena + offsetof(struct arena, top));
    *bytes += resident_of(top, size_of(top));
    // The largest chunks come first, as they give the most for each step.
    for (int i = LISTS; i--;) *bytes += held_in_list(&tally, head_of(arena, i));
    for (int i = FAST_LISTS; i--;) *bytes += held_in_fast_list(&tally, arena, i);
    arena = next_arena(arena);
  } while (arena != main_arena && has_time(&tally));
  return !tally.is_late;
}
