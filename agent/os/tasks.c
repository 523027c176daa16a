#include "agent/os/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char TASKS[] = "/proc/self/task";

size_t tasks_count(void) {
  struct stat folder;
  // Each thread is a subfolder, and so a link besides `.` and the folder's own name.
  return stat(TASKS, &folder) == 0 && folder.st_nlink > 2 ? folder.st_nlink - 2 : 0;
}

void tasks_each(void (*visit)(uint32_t tid)) {
  DIR *folder = opendir(TASKS);
  if (!folder) return;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
    if (tid) visit(tid);
  }
  closedir(folder);
}

// Reads a one-line file, without its newline.
static bool read_line(uint32_t tid, const char *file, char *line, size_t capacity) {
  char path[64];
  snprintf(path, sizeof path, "%s/%u/%s", TASKS, tid, file);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  ssize_t size = read(descriptor, line, capacity);
  close(descriptor);
  if (size > 0) line[size - 1] = '\0';
  return size > 0;
}

bool task_name(uint32_t tid, char name[TASK_NAME_SIZE]) {
  return read_line(tid, "comm", name, TASK_NAME_SIZE);
}

uint64_t task_switches(uint32_t tid) {
  char line[96];
  const char *last = read_line(tid, "schedstat", line, sizeof line) ? strrchr(line, ' ') : NULL;
  return last ? strtoull(last, NULL, 10) : 0;
}

int64_t task_delay_ns(uint32_t tid) {
  char line[96];
  const char *second = read_line(tid, "schedstat", line, sizeof line) ? strchr(line, ' ') : NULL;
  return second ? strtoll(second, NULL, 10) : -1;
}
