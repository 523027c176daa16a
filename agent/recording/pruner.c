#include "agent/recording/pruner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/base/buffer.h"
#include "agent/recording/folder.h"
#include "agent/recording/format.h"

enum { DISK_BLOCK_BYTES = 4096, MAX_ROOM_BYTES = 8 << 20 };
static const uint64_t NS_PER_SECOND = 1000000000;

struct candidate {
  uint64_t modified_ns;
  uint64_t run_id;
  uint64_t bytes;
  uint32_t sequence;
};

struct scan {
  DIR *folder;
  struct buffer oldest;  // candidates: every finished segment from before `horizon_ns`
  uint64_t horizon_ns;
  uint64_t total_bytes;
  uint64_t writers;
};

enum file_state { FILE_FOREIGN, FILE_LIVE, FILE_FINISHED };

static enum file_state inspect(int folder, const char *name, struct candidate *segment) {
  if (!segment_name_parse(name, &segment->run_id, &segment->sequence)) return FILE_FOREIGN;
  int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return FILE_FOREIGN;
  enum file_state state = FILE_FOREIGN;
  struct stat status;
  char magic[sizeof SEGMENT_MAGIC - 1];
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
      read(fd, magic, sizeof magic) == sizeof magic &&
      memcmp(magic, SEGMENT_MAGIC, sizeof magic) == 0) {
    segment->bytes = roundup(status.st_size, DISK_BLOCK_BYTES);
    segment->modified_ns = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
    bool is_locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    state = is_locked ? FILE_LIVE : FILE_FINISHED;
  }
  close(fd);
  return state;
}

// Another JVM's pruner may have come first.
static bool delete_segment(const struct scan *scan, const struct candidate *segment) {
  char name[SEGMENT_NAME_SIZE];
  segment_name_format(name, segment->run_id, segment->sequence);
  return unlinkat(dirfd(scan->folder), name, 0) == 0 || errno == ENOENT;
}

static int by_age(const void *left, const void *right) {
  const struct candidate *a = left;
  const struct candidate *b = right;
  if (a->modified_ns != b->modified_ns) return a->modified_ns < b->modified_ns ? -1 : 1;
  return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static size_t sort_candidates(struct scan *scan) {
  size_t count = scan->oldest.size / sizeof(struct candidate);
  if (count) qsort(scan->oldest.data, count, sizeof(struct candidate), by_age);
  return count;
}

// When memory is spent the newer half is dropped, for a later scan to find again.
static void remember(struct scan *scan, const struct candidate *segment) {
  if (segment->modified_ns > scan->horizon_ns) return;
  if (buffer_append(&scan->oldest, segment, sizeof *segment)) return;
  size_t kept = sort_candidates(scan) / 2;
  if (!kept) return;
  scan->horizon_ns = ((struct candidate *)scan->oldest.data)[kept].modified_ns;
  scan->oldest.size = kept * sizeof *segment;
  if (segment->modified_ns <= scan->horizon_ns) {
    (void)buffer_append(&scan->oldest, segment, sizeof *segment);
  }
}

static void survey(struct scan *scan, uint64_t expiry_ns) {
  rewinddir(scan->folder);
  for (const struct dirent *entry; (entry = readdir(scan->folder));) {
    struct candidate segment;
    enum file_state state = inspect(dirfd(scan->folder), entry->d_name, &segment);
    if (state == FILE_FOREIGN) continue;
    if (state == FILE_LIVE) {
      scan->writers++;
    } else if (segment.modified_ns >= expiry_ns) {
      remember(scan, &segment);
    } else if (delete_segment(scan, &segment)) {
      continue;
    }
    scan->total_bytes += segment.bytes;
  }
}

static uint64_t room_for_each(const struct pruner *pruner, uint64_t writers) {
  return MIN(pruner->disk_bytes / MAX(16, 2 * writers), MAX_ROOM_BYTES);
}

// Leaves room for every JVM in the folder to write until its next scan. Returns whether another
// pass is needed.
static bool prune_once(struct pruner *pruner, DIR *folder, uint64_t now_ns) {
  struct scan scan = {
      .folder = folder, .oldest.allowance = pruner->allowance, .horizon_ns = UINT64_MAX};
  survey(&scan, now_ns - MIN(now_ns, pruner->keep_ns));
  uint64_t writers = MAX(scan.writers, 1);
  pruner->room_bytes = room_for_each(pruner, writers);
  uint64_t target_bytes = pruner->disk_bytes - writers * pruner->room_bytes;

  uint64_t found_bytes = scan.total_bytes;
  size_t count = sort_candidates(&scan);
  const struct candidate *oldest = scan.oldest.data;
  for (size_t i = 0; i < count && scan.total_bytes > target_bytes; i++) {
    if (delete_segment(&scan, &oldest[i])) scan.total_bytes -= oldest[i].bytes;
  }
  buffer_release(&scan.oldest);
  return scan.total_bytes > target_bytes && scan.total_bytes < found_bytes &&
         scan.horizon_ns != UINT64_MAX;
}

// Every run begins with a scan, and most folders are far from both limits. Sizes and times show
// that without opening anything, if each file is taken to be live.
static bool has_ample_room(struct pruner *pruner, DIR *folder, uint64_t now_ns) {
  uint64_t bytes = 0;
  uint64_t files = 0;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    struct candidate named;
    struct stat status;
    if (!segment_name_parse(entry->d_name, &named.run_id, &named.sequence) ||
        fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
      continue;
    }
    files++;
    bytes += roundup(status.st_size, DISK_BLOCK_BYTES);
    bool may_be_expired =
        status.st_mtim.tv_sec * NS_PER_SECOND < now_ns - MIN(now_ns, pruner->keep_ns);
    if (may_be_expired || bytes > pruner->disk_bytes / 4) return false;
  }
  pruner->room_bytes = room_for_each(pruner, files);
  return true;
}

static DIR *open_listing(const char *path) {
  int folder = folder_open(path, 0);
  if (folder < 0) return NULL;
  int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  close(folder);
  if (fd < 0) return NULL;
  DIR *listing = fdopendir(fd);
  if (!listing) close(fd);
  return listing;
}

void pruner_run(struct pruner *pruner, uint64_t now_ns, uint64_t written_bytes) {
  uint64_t period_ns = MIN(pruner->keep_ns / 16, 600 * NS_PER_SECOND);
  if (written_bytes < pruner->room_bytes && now_ns - pruner->scanned_ns < period_ns) {
    pruner->room_bytes -= written_bytes;
    return;
  }
  DIR *folder = open_listing(pruner->folder);
  if (!folder) return;
  pruner->scanned_ns = now_ns;
  if (!has_ample_room(pruner, folder, now_ns)) {
    while (prune_once(pruner, folder, now_ns)) continue;
  }
  closedir(folder);
}
