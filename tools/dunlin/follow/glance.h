// What can be told of a run without following it.
#ifndef DUNLIN_TOOLS_DUNLIN_FOLLOW_GLANCE_H
#define DUNLIN_TOOLS_DUNLIN_FOLLOW_GLANCE_H

#include "agent/recording/reader.h"
#include "tools/dunlin/follow/roster.h"

// When the agent last wrote to the file, since the Unix epoch. 0 if it is gone.
uint64_t file_written_ns(const struct run_file *file);

// A segment with the run's properties and nothing else, to be freed. NULL while no file tells them.
struct segment *glance_at_run(const struct run_files *run);

#endif
