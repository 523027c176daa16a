#include "agent/recording/segment_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/recording/folder.h"

// The start time and the process tell runs apart even where the kernel gives no random bytes.
static uint64_t new_run_id(const struct segment_file *file) {
  uint64_t parts[] = {0, file->run_start_ns, (uint64_t)getpid(), (uintptr_t)file};
  if (getrandom(parts, sizeof *parts, GRND_NONBLOCK) < 0) parts[0] = 0;
  return format_hash(parts, sizeof parts, 0);
}

static int write_all(struct segment_file *file, const void *bytes, size_t size) {
  // Writing past `ulimit -f` would raise SIGXFSZ.
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && file->written.bytes + size > limit.rlim_cur) {
    return EFBIG;
  }
  for (size_t done = 0; done < size;) {
    ssize_t count =
        pwrite(file->fd, (const char *)bytes + done, size - done, (off_t)file->written.bytes);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return count < 0 ? errno : ENOSPC;
    done += count;
    file->written.bytes += count;
  }
  return 0;
}

static int create(struct segment_file *file) {
  int folder = folder_open(file->folder, file->share_with_group ? 0750 : 0700);
  if (folder < 0) return errno;
  char name[SEGMENT_NAME_SIZE];
  segment_name_format(name, file->run_id, ++file->sequence);
  mode_t mode = file->share_with_group ? 0640 : 0600;
  file->fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  int error = file->fd < 0 ? errno : 0;
  close(folder);
  if (error) {
    if (error != EEXIST) file->sequence--;
    return error;
  }
  // Some file systems have no modes or no locks, and are still worth recording to.
  (void)fchmod(file->fd, mode);
  (void)flock(file->fd, LOCK_EX | LOCK_NB);  // tells pruners that the segment is live
  struct stat status = {0};
  (void)fstat(file->fd, &status);
  file->device = status.st_dev;
  file->inode = status.st_ino;
  return 0;
}

int segment_file_begin(struct segment_file *file, uint64_t start_ms) {
  file->written = (struct segment_extent){.start_ms = start_ms, .end_ms = start_ms};
  struct segment_header header = {.version = FORMAT_VERSION,
                                  .sequence = file->sequence,
                                  .run_id = file->run_id,
                                  .run_start_ns = file->run_start_ns};
  segment_header_seal(&header);
  int error = write_all(file, &header, sizeof header);
  file->committed = file->written;
  return error;
}

int segment_file_open(struct segment_file *file, uint64_t start_ms) {
  if (!file->run_id) file->run_id = new_run_id(file);
  int error = create(file);
  if (error) return error;
  error = segment_file_begin(file, start_ms);
  if (error) segment_file_close(file);
  return error;
}

void segment_file_cover(struct segment_file *file, uint64_t time_ms) {
  file->written.start_ms = MIN(file->written.start_ms, time_ms);
  file->written.end_ms = MAX(file->written.end_ms, time_ms);
}

int segment_file_append(struct segment_file *file, struct block_header *block) {
  block->segment_tag = segment_tag(file->run_id, file->sequence);
  block->number = file->written.blocks++;
  block->start_ms = file->written.start_ms;
  block->end_ms = file->written.end_ms;
  block->stored_checksum = format_hash(block + 1, block->stored_bytes, 0);
  block_header_seal(block);
  file->written.payload_bytes += block->payload_bytes;
  return write_all(file, block, sizeof *block + block->stored_bytes);
}

// Pruners compare this time with their own clocks, which a file server's may not match.
void segment_file_commit(struct segment_file *file, uint64_t now_ns) {
  struct timespec now = {(time_t)(now_ns / 1000000000), (long)(now_ns % 1000000000)};
  (void)futimens(file->fd, (struct timespec[]){now, now});
  file->committed = file->written;
}

int segment_file_roll_back(struct segment_file *file) {
  bool has_grown = file->written.bytes > file->committed.bytes;
  file->written = file->committed;
  return has_grown && ftruncate(file->fd, (off_t)file->committed.bytes) != 0 ? errno : 0;
}

// An application may close descriptors that it does not own, and then reuse their numbers.
static bool owns_descriptor(const struct segment_file *file, struct stat *status) {
  return fstat(file->fd, status) == 0 && status->st_dev == file->device &&
         status->st_ino == file->inode;
}

enum segment_health segment_file_check(const struct segment_file *file) {
  struct stat status;
  if (!owns_descriptor(file, &status)) return SEGMENT_DETACHED;
  bool is_whole = status.st_nlink > 0 && (uint64_t)status.st_size >= file->committed.bytes;
  return is_whole ? SEGMENT_SOUND : SEGMENT_DELETED;
}

static bool delete_segment(const struct segment_file *file) {
  int folder = folder_open(file->folder, 0);
  if (folder < 0) return false;
  char name[SEGMENT_NAME_SIZE];
  segment_name_format(name, file->run_id, file->sequence);
  bool is_deleted = unlinkat(folder, name, 0) == 0;
  close(folder);
  return is_deleted;
}

void segment_file_close(struct segment_file *file) {
  if (!segment_file_is_open(file)) return;
  int fd = file->fd;
  struct stat status;
  bool is_owned = owns_descriptor(file, &status);
  file->fd = -1;  // first, so that the child of a fork never closes a reused number
  if (is_owned) close(fd);
  if (file->committed.blocks == 0) {
    if (delete_segment(file)) file->sequence--;
  } else if (is_owned && status.st_size == 0) {
    (void)delete_segment(file);
  }
}
