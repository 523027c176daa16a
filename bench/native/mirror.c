// mirror FROM TO COPIES
// Makes one JVM look like many: copies its segments as they grow, each copy as a run of its own.
// Ends with its standard input.
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/recording/format.h"

enum { MOST_COPIES = 1000, POLL_MS = 100 };

static const char *from, *to;
static int copy_count;
static int copies[MOST_COPIES];

static uint64_t find_run(void) {
  DIR *folder = opendir(from);
  if (folder == NULL) err(1, "%s", from);
  uint64_t run_id = 0;
  uint32_t sequence;
  for (struct dirent *entry; (entry = readdir(folder)) != NULL;) {
    if (segment_name_parse(entry->d_name, &run_id, &sequence)) break;
  }
  closedir(folder);
  return run_id;
}

static int open_segment(const char *folder, uint64_t run_id, uint32_t sequence, int flags) {
  char name[SEGMENT_NAME_SIZE], path[PATH_MAX];
  segment_name_format(name, run_id, sequence);
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return open(path, flags, 0600);
}

static void put(int fd, const void *bytes, size_t size) {
  if (write(fd, bytes, size) != (ssize_t)size) err(1, "cannot write to %s", to);
}

static void begin_copies(struct segment_header header) {
  for (int i = 0; i < copy_count; i++) {
    if (copies[i] != 0) close(copies[i]);
    header.run_id = format_hash(&i, sizeof i, 0);
    segment_header_seal(&header);
    copies[i] = open_segment(to, header.run_id, header.sequence, O_WRONLY | O_CREAT);
    flock(copies[i], LOCK_EX);
    put(copies[i], &header, sizeof header);
  }
}

// Returns the offset after the last whole block.
static off_t copy_blocks(int fd, off_t offset, uint32_t sequence) {
  static struct {
    struct block_header header;
    char stored[MAX_BLOCK_BYTES];
  } block;
  while (pread(fd, &block.header, sizeof block.header, offset) == sizeof block.header) {
    size_t size = sizeof block.header + block.header.stored_bytes;
    if (size > sizeof block || pread(fd, &block, size, offset) != (ssize_t)size) break;
    for (int i = 0; i < copy_count; i++) {
      block.header.segment_tag = segment_tag(format_hash(&i, sizeof i, 0), sequence);
      block_header_seal(&block.header);
      put(copies[i], &block, size);
    }
    offset += (off_t)size;
  }
  return offset;
}

int main(int argc, char **argv) {
  copy_count = argc == 4 ? (int)strtol(argv[3], NULL, 10) : 0;
  if (copy_count < 1 || copy_count > MOST_COPIES) errx(2, "usage: mirror FROM TO COPIES");
  from = argv[1];
  to = argv[2];
  uint64_t run_id = find_run();
  struct segment_header header = {0};
  int fd = -1;
  off_t offset = 0;
  while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, POLL_MS) == 0) {
    int next = open_segment(from, run_id, header.sequence + 1, O_RDONLY);
    if (fd >= 0) offset = copy_blocks(fd, offset, header.sequence);
    if (next < 0) continue;
    bool has_begun = pread(next, &header, sizeof header, 0) == sizeof header;
    close(has_begun ? fd : next);
    if (!has_begun) continue;
    fd = next;
    offset = sizeof header;
    begin_copies(header);
  }
  return 0;
}
