#include "agent/os/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/os/clock.h"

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

// From its third field on, which follows a name that may hold any character.
static const char *read_stat(uint32_t tid, char *line, size_t capacity) {
  const char *name_end = read_line(tid, "stat", line, capacity) ? strrchr(line, ')') : NULL;
  return name_end && name_end[1] ? name_end + 2 : NULL;
}

int64_t task_age_ns(uint32_t tid) {
  enum { STATE_FIELD = 3, START_FIELD = 22 };
  char line[512];
  const char *field = read_stat(tid, line, sizeof line);
  for (int i = STATE_FIELD; field && i < START_FIELD; i++) field = strchr(field + 1, ' ');
  if (!field) return 0;
  int64_t start = (strtoll(field, NULL, 10) + 1) * (SECOND / sysconf(_SC_CLK_TCK));
  int64_t age = clock_read(CLOCK_BOOTTIME) - start;
  return age > 0 ? age : 0;
}

bool task_is_runnable(uint32_t tid) {
  char line[64];
  const char *state = read_stat(tid, line, sizeof line);
  return state && *state == 'R';
}

// The line is `running`, or a system call's number and arguments, the sp and the pc.
struct task_wait task_wait_of(uint32_t tid) {
  char line[192];
  if (!read_line(tid, "syscall", line, sizeof line)) {
    return (struct task_wait){.is_runnable = task_is_runnable(tid), .is_idle = true};
  }
  char *rest;
  long call = strtol(line, &rest, 10);
  struct task_wait wait = {
      .is_runnable = rest == line,
      .is_idle = call == SYS_futex || call == SYS_nanosleep || call == SYS_clock_nanosleep ||
                 call == SYS_restart_syscall,
  };
  while (*rest == ' ' && rest[1] == '0') {
    wait.frame.sp = wait.frame.pc;
    wait.frame.pc = strtoull(rest, &rest, 16);
  }
  return wait;
}
