// For LD_PRELOAD: spoils writes to files under $BAD_DISK/recording while one of these files exists.
//   $BAD_DISK/full     they fail with ENOSPC
//   $BAD_DISK/short    they take a few bytes at a time
//   $BAD_DISK/stalled  they wait
// Each time it appends a byte to that file, so that a test can tell that it had an effect.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static bool is_in_recording(int fd) {
  char link[32];
  char path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/recording/") != NULL;
}

static bool suffers(const char *fault) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", getenv("BAD_DISK"), fault);
  int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0) return false;
  syscall(SYS_write, fd, ".", 1);
  close(fd);
  return true;
}

// How much of a write to let through, or -1.
static ssize_t allowance(int fd, size_t size) {
  if (!is_in_recording(fd)) return (ssize_t)size;
  while (suffers("stalled")) usleep(20000);
  if (suffers("full")) {
    errno = ENOSPC;
    return -1;
  }
  return size > 7 && suffers("short") ? 7 : (ssize_t)size;
}

ssize_t write(int fd, const void *bytes, size_t size) {
  ssize_t allowed = allowance(fd, size);
  return allowed < 0 ? -1 : syscall(SYS_write, fd, bytes, allowed);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset) {
  ssize_t allowed = allowance(fd, size);
  return allowed < 0 ? -1 : syscall(SYS_pwrite64, fd, bytes, allowed, offset);
}
