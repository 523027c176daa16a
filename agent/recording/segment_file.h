// The segment that a run is appending to. Blocks count once they are committed, and the rest can be
// taken back. Functions that return int give 0 or an errno. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_SEGMENT_FILE_H
#define DUNLIN_AGENT_RECORDING_SEGMENT_FILE_H

#include <sys/stat.h>

#include "agent/recording/format.h"

struct segment_extent {
  uint64_t bytes;
  uint64_t payload_bytes;
  uint32_t blocks;
  uint64_t start_ms;
  uint64_t end_ms;
};

// Set the first four, with `fd` at -1, and zero the rest.
struct segment_file {
  const char *folder;
  bool share_with_group;
  uint64_t run_start_ns;
  int fd;
  uint64_t run_id;
  uint32_t sequence;
  dev_t device;
  ino_t inode;
  struct segment_extent written;
  struct segment_extent committed;
};

static inline bool segment_file_is_open(const struct segment_file *file) {
  return file->fd >= 0;
}

// Starts the run's next segment, and makes the folder if need be.
int segment_file_open(struct segment_file *file, uint64_t start_ms);

// Instead of that: writes the header to an empty `fd` that the caller opened, and will close.
int segment_file_begin(struct segment_file *file, uint64_t start_ms);

// Widens the time that the segment covers.
void segment_file_cover(struct segment_file *file, uint64_t time_ms);

// `block` is followed by its stored bytes, and has only its two sizes set.
int segment_file_append(struct segment_file *file, struct block_header *block);

void segment_file_commit(struct segment_file *file, uint64_t now_ns);
int segment_file_roll_back(struct segment_file *file);

enum segment_health {
  SEGMENT_SOUND,
  SEGMENT_DELETED,   // or emptied
  SEGMENT_DETACHED,  // the application closed the descriptor
};

enum segment_health segment_file_check(const struct segment_file *file);

// Deletes a segment that holds no block.
void segment_file_close(struct segment_file *file);

#endif
