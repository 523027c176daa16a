// Which runs a folder has, and their segments, kept up to date at little cost.
#ifndef DUNLIN_TOOLS_DUNLIN_FOLLOW_ROSTER_H
#define DUNLIN_TOOLS_DUNLIN_FOLLOW_ROSTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct run_file {
  uint64_t run_id;
  uint32_t sequence;
  bool is_renamed;  // or saved, and so not the file that the agent writes
  char *path;
};

struct run_files {
  uint64_t id;
  const struct run_file *files;  // at least one, in sequence
  size_t count;
};

static inline const struct run_file *last_file(const struct run_files *run) {
  return &run->files[run->count - 1];
}

// Set `folder`, and zero the rest.
struct roster {
  const char *folder;
  struct run_files *runs;  // by id
  size_t count;
  int error;  // why the folder could not be listed, or 0. ENOENT also empties the roster

  struct run_file *files;
  size_t file_count;
  uint64_t changed_ns;  // the folder's own time, as of the listing
  uint64_t noticed_ns;  // when that time was first seen, on the monotonic clock
  bool is_settled;      // no later change can have that same time
};

// Lists the folder, unless it is as it was. Pointers into the roster hold until the next call.
void roster_refresh(struct roster *roster);

// NULL when the run has no segment.
const struct run_files *roster_find(const struct roster *roster, uint64_t run_id);

void roster_release(struct roster *roster);

#endif
