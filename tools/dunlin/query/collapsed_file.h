// Parses collapsed stacks (`root;callee;leaf 42`) into the tables of a segment. Time is linear in
// the input, and memory follows the distinct stacks.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_COLLAPSED_FILE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_COLLAPSED_FILE_H

#include "tools/dunlin/query/collapsed_frames.h"
#include "tools/dunlin/query/collapsed_lines.h"

enum { MOST_COLLAPSED_NODES = 20000000 };

// All the lines with one thread and stack. The count is above 0.
struct collapsed_stack {
  uint32_t thread, context;
  uint64_t count;
};

// It must stay where it is.
struct collapsed_file {
  struct lines lines;    // feed these
  struct builder error;  // what is wrong with the line `lines.number`, once feeding has failed

  struct segment tables;  // functions, frames, contexts and threads, as of collapsed_file_finish
  struct collapsed_stack *stacks;
  size_t stack_count;
  uint64_t total;  // at most INT64_MAX
  uint64_t stack_lines;
  uint64_t two_count_lines;  // whose last frame ends in a number
  bool has_threads;

  enum frame_place leaf_place;
  struct function *functions;  // one for each frame
  struct frame *frames;
  struct context *contexts;
  struct thread *threads;
  struct spelling *spellings;
  size_t spelling_count;
  size_t function_room, frame_room, context_room, thread_room, stack_room, spelling_room;
  struct id_map spelling_ids, context_ids, stack_ids;
};

void collapsed_file_init(struct collapsed_file *file, bool ends_in_classes);

// After the last bytes. False if the last line is bad.
bool collapsed_file_finish(struct collapsed_file *file);

void collapsed_file_release(struct collapsed_file *file);

#endif
