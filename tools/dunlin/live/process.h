// Another process, as /proc shows it. Everything goes through one open /proc/PID, so a pid that is
// used again never leads to its new owner.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_PROCESS_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_PROCESS_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/memory.h"

struct process {
  int folder;  // /proc/PID
  pid_t pid;
  pid_t leader;     // differs from `pid` for a thread
  pid_t inner_pid;  // in its own namespace
  uid_t user;       // effective, as is the group
  gid_t group;
  char state;  // a letter, as ps shows it
  bool catches_quit;
};

// False when there is none.
bool process_open(struct process *process, pid_t pid);
void process_close(struct process *process);

// Reads its status again. False once it has ended.
bool process_refresh(struct process *process);

bool process_is_stopped(const struct process *process);
int64_t process_age_ns(const struct process *process);
struct phrase process_name(const struct process *process);
struct phrase process_user_name(const struct process *process);
bool process_has_thread(const struct process *process, const char *name);

// These take a name below /proc/PID, and set errno on failure.
int process_open_entry(const struct process *process, const char *name, int flags);
bool process_read_link(const struct process *process, const char *name, char link[PATH_MAX]);
// Empty on failure. Free its bytes.
struct builder process_read(const struct process *process, const char *name);

// Reads and closes a descriptor, up to a limit that no file of interest reaches. Empty for -1.
struct builder read_and_close(int file);

bool process_signal(const struct process *process, int number);

// Between these two, root has only the rights of the process's user. They do not nest, keep errno,
// and do nothing for other users. Where the system refuses, the command ends.
void process_become_user(const struct process *process);
void process_become_self(void);

#endif
