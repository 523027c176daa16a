#include "tools/dunlin/live/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/support/messages.h"

#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif

enum { LARGEST_FILE = 256 << 20, START_TIME_FIELD = 22 };

static bool is_disguised;
static gid_t own_group;

struct builder read_and_close(int file) {
  struct builder content = {0};
  char piece[1 << 14];
  for (ssize_t size; content.size < LARGEST_FILE && (size = read(file, piece, sizeof piece)) > 0;) {
    builder_add(&content, (struct text){piece, (size_t)size});
  }
  if (file >= 0) close(file);
  builder_text(&content);
  return content;
}

// What follows `heading` in a status file. The one text there, the name, has its newlines escaped.
static const char *field(const char *status, const char *heading) {
  const char *at = strstr(status, heading);
  return at == NULL ? "" : at + strlen(heading);
}

// The last of at most `count` numbers on the line; 0 when there is none.
static unsigned long number_at(const char *line, int count) {
  unsigned long number = 0;
  for (char *at = (char *)line; count > 0 && *at == '\t'; count--) number = strtoul(at, &at, 10);
  return number;
}

static struct builder read_status(const struct process *process) {
  return read_and_close(openat(process->folder, "status", O_RDONLY | O_CLOEXEC));
}

bool process_refresh(struct process *process) {
  struct builder status = read_status(process);
  const char *text = status.bytes;
  process->state = *field(text, "\nState:\t");
  if (status.size > 0) {
    process->leader = (pid_t)number_at(field(text, "\nTgid:"), 1);
    pid_t inner_pid = (pid_t)number_at(field(text, "\nNSpid:"), INT_MAX);
    process->inner_pid = inner_pid != 0 ? inner_pid : process->pid;
    process->user = (uid_t)number_at(field(text, "\nUid:"), 2);
    process->group = (gid_t)number_at(field(text, "\nGid:"), 2);
    process->catches_quit = strtoull(field(text, "\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1;
  }
  free(status.bytes);
  return strchr("ZX", process->state) == NULL;
}

bool process_open(struct process *process, pid_t pid) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d", pid);
  *process = (struct process){.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), .pid = pid};
  if (process->folder >= 0 && process_refresh(process)) return true;
  process_close(process);
  return false;
}

void process_close(struct process *process) {
  if (process->folder >= 0) close(process->folder);
  process->folder = -1;
}

bool process_is_stopped(const struct process *process) {
  return process->state == 'T' || process->state == 't';
}

int64_t process_age_ns(const struct process *process) {
  struct builder stat = process_read(process, "stat");
  const char *at = strrchr(stat.bytes, ')');
  for (int i = 2; i < START_TIME_FIELD && at != NULL; i++) at = strchr(at + 1, ' ');
  int64_t ticks = at == NULL ? 0 : strtoll(at, NULL, 10);
  free(stat.bytes);
  return clock_read(CLOCK_BOOTTIME) - ticks * (SECOND / sysconf(_SC_CLK_TCK));
}

static struct phrase read_name(const struct process *process, const char *entry) {
  struct builder content = process_read(process, entry);
  struct phrase name;
  snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(content.bytes, "\n"), content.bytes);
  free(content.bytes);
  return name;
}

struct phrase process_name(const struct process *process) {
  return read_name(process, "comm");
}

struct phrase process_user_name(const struct process *process) {
  struct phrase name;
  const struct passwd *entry = getpwuid(process->user);
  if (entry != NULL) {
    snprintf(name.text, sizeof name.text, "%s", entry->pw_name);
  } else {
    snprintf(name.text, sizeof name.text, "%u", process->user);
  }
  return name;
}

bool process_has_thread(const struct process *process, const char *name) {
  enum { KEPT_BY_THE_KERNEL = 15 };
  DIR *tasks = fdopendir(process_open_entry(process, "task", O_RDONLY | O_DIRECTORY));
  if (tasks == NULL) return false;
  bool found = false;
  for (const struct dirent *task; !found && (task = readdir(tasks)) != NULL;) {
    char entry[sizeof "task//comm" + NAME_MAX];
    snprintf(entry, sizeof entry, "task/%s/comm", task->d_name);
    found = strncmp(read_name(process, entry).text, name, KEPT_BY_THE_KERNEL) == 0;
  }
  closedir(tasks);
  return found;
}

// In a container, root usually lacks CAP_SYS_PTRACE and sees more as the process's own user.
static bool may_do_better_as_user(const struct process *process) {
  return errno == EACCES && geteuid() == 0 && process->user != 0;
}

int process_open_entry(const struct process *process, const char *name, int flags) {
  int file = openat(process->folder, name, flags | O_CLOEXEC);
  if (file >= 0 || !may_do_better_as_user(process)) return file;
  process_become_user(process);
  file = openat(process->folder, name, flags | O_CLOEXEC);
  process_become_self();
  return file;
}

bool process_read_link(const struct process *process, const char *name, char link[PATH_MAX]) {
  ssize_t size = readlinkat(process->folder, name, link, PATH_MAX - 1);
  if (size < 0 && may_do_better_as_user(process)) {
    process_become_user(process);
    size = readlinkat(process->folder, name, link, PATH_MAX - 1);
    process_become_self();
  }
  link[size < 0 ? 0 : size] = '\0';
  return size >= 0;
}

struct builder process_read(const struct process *process, const char *name) {
  return read_and_close(process_open_entry(process, name, O_RDONLY));
}

bool process_signal(const struct process *process, int number) {
  if (syscall(SYS_pidfd_send_signal, process->folder, number, NULL, 0) == 0) return true;
  // Before Linux 5.1, or under a seccomp filter of that age.
  return (errno == ENOSYS || errno == EPERM) && faccessat(process->folder, "stat", F_OK, 0) == 0 &&
         kill(process->pid, number) == 0;
}

// Root's own supplementary groups are not put back: it has no need of them.
static bool take_groups(const struct process *process) {
  struct builder status = read_status(process);
  gid_t *groups = allocate(status.size + 1, sizeof *groups);
  size_t count = 0;
  for (char *at = (char *)field(status.bytes, "\nGroups:\t"); *at >= '0' && *at <= '9'; at++) {
    groups[count++] = (gid_t)strtoul(at, &at, 10);
    if (*at != ' ') break;
  }
  bool taken = setgroups(count, groups) == 0 && setegid(process->group) == 0;
  free(groups);
  free(status.bytes);
  return taken;
}

void process_become_user(const struct process *process) {
  if (geteuid() != 0 || (process->user == 0 && process->group == getegid())) return;
  int error = errno;
  own_group = getegid();
  if (!take_groups(process) || seteuid(process->user) != 0) {
    exit(FAIL("cannot act as the user of process %d: %s; run this as user %s", process->pid,
              strerror(errno), process_user_name(process).text));
  }
  is_disguised = true;
  errno = error;
}

void process_become_self(void) {
  if (!is_disguised) return;
  int error = errno;
  if (seteuid(0) != 0 || setegid(own_group) != 0) {
    exit(FAIL("cannot become root again: %s", strerror(errno)));
  }
  is_disguised = false;
  errno = error;
}
