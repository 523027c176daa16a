#include "tools/dunlin/follow/glance.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/os/clock.h"

uint64_t file_written_ns(const struct run_file *file) {
  struct stat status;
  if (stat(file->path, &status) != 0) return 0;
  return status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
}

static struct segment *read_first_flush(const struct run_file *file) {
  int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return NULL;
  struct segment *segment = NULL;
  bool tells = segment_advance(fd, (struct reach){.length_ns = 1, .only_facts = true}, &segment) &&
               segment->property_count > 0;
  close(fd);
  if (!tells) segment_free(segment);
  return tells ? segment : NULL;
}

// The last segment may be just beginning.
struct segment *glance_at_run(const struct run_files *run) {
  struct segment *segment = NULL;
  for (size_t i = run->count; segment == NULL && i-- > 0;) {
    segment = read_first_flush(&run->files[i]);
  }
  return segment;
}
