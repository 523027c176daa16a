#include "tools/dunlin/live/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

struct walk {
  int root;
  int at;
  int links;
  char rest[PATH_MAX];
};

static bool is_at(int file, const char *path) {
  struct stat a, b;
  return fstat(file, &a) == 0 && stat(path, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

static void move_to(struct walk *walk, int file) {
  int error = errno;
  close(walk->at);
  walk->at = file;
  errno = error;
}

static void fail(struct walk *walk, int error) {
  errno = error;
  move_to(walk, -1);
}

// Puts `path` in front of what is left to walk.
static void turn_to(struct walk *walk, const char *path) {
  char joined[PATH_MAX];
  if (snprintf(joined, sizeof joined, "%s/%s", path, walk->rest) >= PATH_MAX) {
    fail(walk, ENAMETOOLONG);
    return;
  }
  memcpy(walk->rest, joined, sizeof joined);
  if (path[0] == '/') move_to(walk, fcntl(walk->root, F_DUPFD_CLOEXEC, 0));
}

static void take_step(struct walk *walk) {
  char name[PATH_MAX];
  size_t size = strcspn(walk->rest, "/");
  snprintf(name, sizeof name, "%.*s", (int)size, walk->rest);
  memmove(walk->rest, walk->rest + size + 1, strlen(walk->rest + size));
  if (size == 0 || (strcmp(name, "..") == 0 && is_at(walk->at, files_path_of(walk->root).text))) {
    return;
  }
  char link[PATH_MAX] = "";
  if (readlinkat(walk->at, name, link, sizeof link - 1) < 0) {
    move_to(walk, openat(walk->at, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
  } else if (++walk->links > MOST_LINKS) {
    fail(walk, ELOOP);
  } else {
    turn_to(walk, link);
  }
}

int files_find(const struct process *process, const char *path) {
  struct walk walk = {.root = process_open_entry(process, "root", O_PATH)};
  if (walk.root < 0) return -1;
  walk.at = process_open_entry(process, "cwd", O_PATH);
  turn_to(&walk, path);
  process_become_user(process);
  while (walk.at >= 0 && walk.rest[0] != '\0') take_step(&walk);
  process_become_self();
  close(walk.root);
  return walk.at;
}

struct phrase files_path_of(int file) {
  struct phrase path;
  snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", file);
  return path;
}

// For reading, or -1. Opening anything but a regular file could block, or work a device.
static int open_regular(const struct process *process, const char *path) {
  int found = files_find(process, path);
  if (found < 0) return -1;
  struct stat status;
  bool is_regular = fstat(found, &status) == 0 && S_ISREG(status.st_mode);
  process_become_user(process);
  int file = is_regular ? open(files_path_of(found).text, O_RDONLY | O_CLOEXEC) : -1;
  process_become_self();
  close(found);
  return file;
}

struct builder files_read(const struct process *process, const char *path) {
  return read_and_close(open_regular(process, path));
}

bool files_are_shared(const struct process *process, const char *path) {
  int file = open_regular(process, path);
  if (file < 0) return false;
  bool shared = is_at(file, path);
  close(file);
  return shared;
}

int files_check_folder(const struct process *process, const char *path, bool *is_shared) {
  *is_shared = false;
  if (path[0] != '/') return EINVAL;
  char nearest[PATH_MAX];
  snprintf(nearest, sizeof nearest, "%s", path);
  int folder;
  while ((folder = files_find(process, nearest)) < 0 && errno == ENOENT && nearest[1] != '\0') {
    char *slash = strrchr(nearest, '/');
    slash[slash == nearest] = '\0';
  }
  *is_shared = folder >= 0 && is_at(folder, nearest);
  if (folder < 0) return errno;
  // Unlike access(), this asks the kernel with the effective user's rights, and leaves nothing.
  process_become_user(process);
  int probe = openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR);
  int error = probe >= 0 || errno == EOPNOTSUPP ? 0 : errno;
  process_become_self();
  if (probe >= 0) close(probe);
  close(folder);
  return error;
}

int files_check_own_folder(const char *path) {
  struct process self;
  bool is_shared;
  int error = process_open(&self, getpid()) ? files_check_folder(&self, path, &is_shared) : 0;
  process_close(&self);
  return error;
}

void files_path_from_here(const struct process *process, const char *path, char here[PATH_MAX]) {
  int file = files_find(process, path);
  bool is_shared;
  if (file >= 0) {
    is_shared = is_at(file, path);
  } else {
    files_check_folder(process, path, &is_shared);
  }
  if (is_shared) {
    snprintf(here, PATH_MAX, "%s", path);
  } else {
    snprintf(here, PATH_MAX, "/proc/%d/root%s", process->pid, path);
  }
  if (file < 0) return;
  if (is_at(file, here)) {
    close(file);
  } else {
    // The kernel would follow an absolute link from our root, so the descriptor stays open.
    snprintf(here, PATH_MAX, "%s", files_path_of(file).text);
  }
}
