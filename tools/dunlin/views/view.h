// The views of `dunlin report`. A new one is a file that defines it and a row in views.c.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_VIEW_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_VIEW_H

#include "tools/dunlin/query/profile.h"
#include "tools/dunlin/views/table.h"

struct view {
  const char *name;
  const struct event *only_event;           // the default among those with sites; NULL: any event
  const struct view *of_time;               // takes its place for the time event; NULL: none need
  reducer *reduce;                          // NULL: the rows are the whole stacks
  void (*finish)(struct profile *profile);  // NULL, or a last step after reducing
  uint32_t default_frames;                  // 0: all
  double default_cutoff_percent;            // for text; JSON keeps everything
  bool sorts_by_self;
  bool has_titles;   // each top row heads a table of its own
  bool has_self;     // whether a row's self value means anything to a reader
  bool has_latency;  // whether the top rows stand for all calls of a method
  struct table table;
};

extern const struct view flat_view, tree_view, callers_view, sites_view;
extern const struct view timed_traces_view, timed_callers_view, timed_sites_view;
extern const struct view native_sites_view, lock_sites_view, histograms_view, pauses_view;
extern const struct view spans_view, stalls_view;

// Ends with NULL.
extern const struct view *const views[];

// The form of `asked`, or of the event's usual view, that suits the query. Also tells the query
// what the view needs.
const struct view *view_prepare(const struct view *asked, struct query *query);

#endif
