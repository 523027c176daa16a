// The command that is measured. It has a process group of its own, all of which ends with it.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_SUBJECT_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_SUBJECT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/messages.h"

struct subject {
  pid_t pid;
  bool has_ended;
  int wait_status;
  struct rusage usage;  // with that of the descendants that it waited for
  int64_t start_ns, end_ns;
};

// `jvm_flags` reach each JVM that it starts. `output` takes both of its streams.
enum status subject_start(struct subject *subject, char **command, const char *jvm_flags, int input,
                          int output);

// Waits until it ends, the monotonic deadline passes or an interruption is pending. True if it
// ended.
bool subject_await(struct subject *subject, int64_t deadline_ns);

// Whether any process of its group runs.
bool subject_is_left(struct subject *subject);

// With SIGTERM, and after five seconds with SIGKILL.
void subject_end(struct subject *subject);

// `ended with status 1`
struct phrase subject_fate(const struct subject *subject);

#endif
