#include "agent/native/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// A stamp's upper half tells which file it is, and its lower half which version.
enum { VERSION_BITS = 32 };

static uint64_t stamp_of(const struct stat *status) {
  if (!S_ISREG(status->st_mode)) return 0;
  uint64_t identity[] = {status->st_dev, status->st_ino};
  int64_t version[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
  return (uint64_t)(XXH32(identity, sizeof identity, 0) | 1) << VERSION_BITS |
         XXH32(version, sizeof version, 0);
}

uint64_t file_stamp_at(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? stamp_of(&status) : 0;
}

static uint64_t stamp_of_descriptor(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 ? stamp_of(&status) : 0;
}

bool file_open(struct file *file, const char *path) {
  *file = (struct file){0};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) return false;
  uint64_t stamp = stamp_of_descriptor(descriptor);
  if (!stamp) {
    close(descriptor);
    return false;
  }
  *file = (struct file){stamp, descriptor};
  return true;
}

bool file_read(const struct file *file, uint64_t offset, void *into, size_t size) {
  return TEMP_FAILURE_RETRY(pread(file->descriptor, into, size, (off_t)offset)) == (ssize_t)size;
}

bool file_is_unchanged(const struct file *file) {
  return stamp_of_descriptor(file->descriptor) == file->stamp;
}

// If the application closed the descriptor, its number may now be that of one of its own files.
void file_close(struct file *file) {
  if (file->stamp &&
      stamp_of_descriptor(file->descriptor) >> VERSION_BITS == file->stamp >> VERSION_BITS) {
    close(file->descriptor);
  }
  *file = (struct file){0};
}

static bool line_covers(const char *line, uintptr_t address) {
  char *dash;
  return strtoull(line, &dash, 16) <= address && *dash == '-' &&
         address < strtoull(dash + 1, NULL, 16);
}

// Returns the mapping's line, which lies in `text`, or NULL.
static const char *find_mapping(int maps, uintptr_t address, char *text, size_t capacity) {
  size_t size = 0;
  ssize_t fetched;
  while ((fetched = TEMP_FAILURE_RETRY(read(maps, text + size, capacity - size))) > 0) {
    char *line = text;
    char *end = text + size + fetched;
    for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
      *newline = '\0';
      if (line_covers(line, address)) return line;
    }
    size = (size_t)(end - line);
    memmove(text, line, size);
  }
  return NULL;
}

bool file_mapped_at(uintptr_t address, char path[PATH_MAX]) {
  static const char DELETED[] = " (deleted)";
  int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0) return false;
  char text[2 * PATH_MAX];
  const char *line = find_mapping(maps, address, text, sizeof text);
  close(maps);
  const char *found = line ? strchr(line, '/') : NULL;
  if (!found) return false;
  size_t size = strlen(found) + 1;
  if (size > PATH_MAX) return false;
  memcpy(path, found, size);
  return size < sizeof DELETED || strcmp(path + size - sizeof DELETED, DELETED) != 0;
}
