// What a frame of a collapsed file means, in Dunlin's, async-profiler's or perf's spelling.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_COLLAPSED_FRAMES_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_COLLAPSED_FRAMES_H

#include "agent/recording/reader.h"

enum frame_place {
  PLACE_CALLER,
  PLACE_LEAF,
  PLACE_CLASS_LEAF,  // the leaf of an event whose stacks end in a class
};

// The function's text is valid UTF-8, and each piece of it is the caller's to free.
struct spelled_frame {
  struct function function;
  enum frame_kind kind;
  uint32_t line;
};

struct spelled_frame collapsed_frame(struct text spelling, enum frame_place place);

// Takes `[NAME tid=N]`. The name is the caller's to free.
bool collapsed_thread(struct text spelling, struct thread *thread);

#endif
