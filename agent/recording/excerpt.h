// Writes part of a segment that was read as a segment of its own. For the command.
#ifndef DUNLIN_AGENT_RECORDING_EXCERPT_H
#define DUNLIN_AGENT_RECORDING_EXCERPT_H

#include "agent/recording/reader.h"

struct excerpt {
  uint64_t from_ns;  // from here to just before `to_ns`, which must overlap the segment's time
  uint64_t to_ns;
  const bool *threads;  // by id: whose samples are kept
  // The run's next segment, if that is past the range, or NULL. A span is written when it has
  // ended, so those that reach into the range are kept from there too.
  struct segment *next;
  const bool *next_threads;
};

// Keeps the chosen samples and histograms with only the names that they use, the notes and
// properties of that time, and the segment's identity, lists, counters and totals. Uses up the
// segment's samples and histograms. `fd` is an empty file. Returns 0 or an errno.
int excerpt_write(struct segment *segment, const struct excerpt *excerpt, int fd);

#endif
