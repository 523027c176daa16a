#include "agent/footprint/heap_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/footprint/resident.h"

// The JVM opens it before the program can open much.
enum { HIGHEST_DESCRIPTOR = 1024, MOST_VIEWS = 3 };

static const char NAME[] = "java_heap";
static int descriptor = -1;

bool heap_file_find(void) {
  for (int each = 0; descriptor < 0 && each < HIGHEST_DESCRIPTOR; each++) {
    char link[32], target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", each);
    const char *name = readlink(link, target, sizeof target - 1) > 0 ? strrchr(target, '/') : NULL;
    if (name && strstr(name, NAME) && strstr(name, " (deleted)")) descriptor = each;
  }
  return descriptor >= 0;
}

uint64_t heap_file_bytes(void) {
  struct stat file;
  return fstat(descriptor, &file) == 0 ? (uint64_t)file.st_blocks * 512 : 0;
}

static bool is_shared_memory(const char *path) {
  static const char *const starts[] = {"/dev/shm/", "/dev/zero", "/memfd:", "/SYSV"};
  for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
    if (strncmp(path, starts[i], strlen(starts[i])) == 0) return !strstr(path, NAME);
  }
  return false;
}

// Mappings are known by their names. What has another name shows once the heap cannot explain it.
uint64_t heap_file_other_shared(uint64_t all_shared) {
  uint64_t named = 0;
  FILE *maps = fopen("/proc/self/maps", "re");
  char *line = NULL;
  for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;) {
    char *path = strchr(line, '/'), *end;
    if (!path || !is_shared_memory(path)) continue;
    uintptr_t low = strtoull(line, &end, 16);
    named += resident_in(low, strtoull(end + 1, NULL, 16));
  }
  free(line);
  if (maps) fclose(maps);
  uint64_t beyond_heap = all_shared - MIN(all_shared, MOST_VIEWS * heap_file_bytes());
  return MAX(MIN(named, all_shared), beyond_heap);
}
