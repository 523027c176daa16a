// The views of `dunlin report`. A new one is a file that defines it and a row in views.c.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_VIEW_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_VIEW_H

#include "tools/dunlin/query/profile.h"
#include "tools/dunlin/views/table.h"

struct view {
  const char *name;
  const struct event *only_event;  // NULL: any
  reducer *reduce;                 // NULL: the rows are the whole stacks
  uint32_t default_frames;         // 0: all
  double default_cutoff_percent;   // for text; JSON keeps everything
  bool sorts_by_self;
  bool has_self;  // whether a row's self value means anything to a reader
  struct table table;
};

extern const struct view flat_view, tree_view, callers_view, sites_view;

// Ends with NULL.
extern const struct view *const views[];

const struct view *view_named(const char *name);

#endif
