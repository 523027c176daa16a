#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/recording/format.h"
#include "agent/recording/reader.h"

enum { WINDOW_BYTES = 16 << 10 };

static bool find_last_block(const char *bytes, ssize_t size, struct block_header *block) {
  for (ssize_t at = size - (ssize_t)sizeof *block; at >= 0; at--) {
    if (bytes[at] != BLOCK_MARKER[0]) continue;
    memcpy(block, bytes + at, sizeof *block);
    if (block_header_is_intact(block)) return true;
  }
  return false;
}

// Each block gives the span so far, so the last one gives the segment's.
static void read_span(int fd, off_t size, struct segment_identity *identity) {
  char window[WINDOW_BYTES];
  struct block_header block;
  if (size > MAX_SEGMENT_BYTES) return;
  for (off_t end = size; end > (off_t)sizeof block;) {
    off_t start = MAX(end - WINDOW_BYTES, 0);
    if (find_last_block(window, pread(fd, window, end - start, start), &block)) {
      identity->start_ns = block.start_ms * NS_PER_MS;
      identity->end_ns = block.end_ms * NS_PER_MS;
      return;
    }
    end = start + (off_t)sizeof block;
  }
}

// Returns whether the name or the header shows the file to be a segment.
static bool identify(struct segment_entry *entry, const struct stat *file) {
  struct segment_identity *identity = &entry->identity;
  entry->bytes = file->st_size;
  identity->start_ns = identity->end_ns = (uint64_t)file->st_mtime * 1000 * NS_PER_MS;
  bool is_segment =
      segment_name_parse(basename(entry->path), &identity->run_id, &identity->sequence);
  int fd = open(entry->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return is_segment;
  struct segment_header header;
  if (pread(fd, &header, sizeof header, 0) == sizeof header && segment_header_is_intact(&header)) {
    identity->run_id = header.run_id;
    identity->sequence = header.sequence;
    is_segment = true;
  }
  read_span(fd, file->st_size, identity);
  close(fd);
  return is_segment;
}

static int compare(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

// Among copies of one segment, the longest comes first.
static int by_run_and_sequence(const void *left, const void *right) {
  const struct segment_entry *a = left;
  const struct segment_entry *b = right;
  int order = compare(a->identity.run_id, b->identity.run_id);
  if (!order) order = compare(a->identity.sequence, b->identity.sequence);
  return order ? order : compare(b->bytes, a->bytes);
}

struct placed_entry {
  struct segment_entry entry;  // first, for by_run_and_sequence
  uint64_t run_start_ns;
};

static int by_run_start(const void *left, const void *right) {
  const struct placed_entry *a = left;
  const struct placed_entry *b = right;
  int order = compare(a->run_start_ns, b->run_start_ns);
  return order ? order : by_run_and_sequence(left, right);
}

// Drops copies, whose samples would count twice. Returns how many entries are left.
static size_t put_in_order(struct placed_entry *found, size_t count) {
  qsort(found, count, sizeof *found, by_run_and_sequence);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    const struct segment_identity *identity = &found[i].entry.identity;
    const struct placed_entry *last = kept ? &found[kept - 1] : NULL;
    bool is_same_run = last && last->entry.identity.run_id == identity->run_id;
    if (is_same_run && last->entry.identity.sequence == identity->sequence) {
      free(found[i].entry.path);
      continue;
    }
    found[i].run_start_ns = is_same_run ? last->run_start_ns : identity->start_ns;
    found[kept++] = found[i];
  }
  qsort(found, kept, sizeof *found, by_run_start);
  return kept;
}

static int has_segment_suffix(const struct dirent *entry) {
  return fnmatch("*.dunlin", entry->d_name, 0) == 0;
}

// An empty file is a segment that is just being made. False when memory is short.
static bool add_if_segment(const char *folder, const char *name, struct placed_entry *found,
                           size_t *count) {
  struct segment_entry entry = {0};
  const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
  if (asprintf(&entry.path, "%s%s%s", folder, separator, name) < 0) return false;
  struct stat file = {0};
  bool is_readable = stat(entry.path, &file) == 0;
  bool is_candidate = is_readable ? S_ISREG(file.st_mode) && file.st_size > 0 : errno == EACCES;
  if (is_candidate && identify(&entry, &file)) {
    found[(*count)++].entry = entry;
  } else {
    free(entry.path);
  }
  return true;
}

static int list_folder(struct segment_list *list, const char *path) {
  struct dirent **names = NULL;
  int name_count = scandir(path, &names, has_segment_suffix, NULL);
  if (name_count < 0) return errno;
  struct placed_entry *found = calloc(name_count + 1, sizeof *found);
  list->entries = calloc(name_count + 1, sizeof *list->entries);
  bool has_memory = found && list->entries;
  size_t count = 0;
  for (int i = 0; i < name_count; i++) {
    has_memory = has_memory && add_if_segment(path, names[i]->d_name, found, &count);
    free(names[i]);
  }
  free(names);
  list->count = count ? put_in_order(found, count) : 0;
  for (size_t i = 0; i < list->count; i++) list->entries[i] = found[i].entry;
  free(found);
  return has_memory ? 0 : ENOMEM;
}

// A file that was asked for by name is always listed: reading it says what is wrong with it.
static int list_file(struct segment_list *list, const char *path, const struct stat *file) {
  list->entries = calloc(1, sizeof *list->entries);
  if (!list->entries) return ENOMEM;
  list->entries->path = strdup(path);
  if (!list->entries->path) return ENOMEM;
  list->count = 1;
  identify(list->entries, file);
  return 0;
}

bool segment_list_load(struct segment_list *list, const char *path, struct read_error *error) {
  *list = (struct segment_list){0};
  struct stat file;
  int cause = stat(path, &file) == 0 ? 0 : errno;
  if (!cause)
    cause = S_ISDIR(file.st_mode) ? list_folder(list, path) : list_file(list, path, &file);
  if (!cause) return true;
  segment_list_release(list);
  (void)snprintf(error->message, sizeof error->message, "cannot read %s: %s", path,
                 strerror(cause));
  return false;
}

void segment_list_release(struct segment_list *list) {
  for (size_t i = 0; i < list->count; i++) free(list->entries[i].path);
  free(list->entries);
  *list = (struct segment_list){0};
}
