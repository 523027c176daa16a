#include "agent/recording/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WALK_FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC };

static void close_keeping_errno(int fd) {
  int error = errno;
  close(fd);
  errno = error;
}

// The umask is the application's, so the mode is set afterwards. An inherited set-group-id bit
// stays: it is how a shared volume hands files to its group.
static int make_child(int parent, const char *name, mode_t mode) {
  if (mkdirat(parent, name, mode) != 0) {
    return errno == EEXIST ? openat(parent, name, WALK_FLAGS | O_NOFOLLOW) : -1;
  }
  int child = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
  struct stat status;
  if (child >= 0 && fstat(child, &status) == 0 && (status.st_mode & ACCESSPERMS) != mode) {
    (void)fchmod(child, mode | (status.st_mode & S_ISGID));
  }
  return child;
}

static bool is_planted(int parent, const struct stat *link) {
  if (link->st_uid == 0 || link->st_uid == geteuid()) return false;
  struct stat folder;
  return fstat(parent, &folder) != 0 ||
         ((folder.st_mode & S_IWOTH) && folder.st_uid != link->st_uid);
}

static int open_child(int parent, const char *name, mode_t mode) {
  struct stat status;
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
    return errno == ENOENT && mode ? make_child(parent, name, mode) : -1;
  }
  if (!S_ISLNK(status.st_mode)) return openat(parent, name, WALK_FLAGS | O_NOFOLLOW);
  if (!is_planted(parent, &status)) return openat(parent, name, WALK_FLAGS);
  errno = ELOOP;
  return -1;
}

int folder_open(const char *path, mode_t mode) {
  char names[PATH_MAX];
  size_t size = strlen(path) + 1;
  if (size > sizeof names) {
    errno = ENAMETOOLONG;
    return -1;
  }
  memcpy(names, path, size);
  int folder = open(path[0] == '/' ? "/" : ".", WALK_FLAGS);
  char *rest = NULL;
  for (char *name = strtok_r(names, "/", &rest); name && folder >= 0;
       name = strtok_r(NULL, "/", &rest)) {
    int child = open_child(folder, name, mode);
    close_keeping_errno(folder);
    folder = child;
  }
  return folder;
}
