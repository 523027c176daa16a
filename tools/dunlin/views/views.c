#include "tools/dunlin/views/view.h"

const struct view *const views[] = {&flat_view, &tree_view, &callers_view, &sites_view, NULL};

static const struct view *view_named(const char *name) {
  const struct view *const *view = views;
  while (*view != NULL && strcmp((*view)->name, name) != 0) view++;
  return *view;
}

const struct view *view_prepare(const struct view *asked, struct query *query) {
  if (query->event == &events[EVENT_GC]) return &pauses_view;
  if (query->event == &events[EVENT_STALL]) return &stalls_view;
  if (query->event == &events[EVENT_SPAN]) {
    query->wants_latency = true;
    return &spans_view;
  }
  const struct view *view = asked != NULL ? asked : view_named(query->event->default_view);
  if (query_is_exact_time(query)) {
    query->splits_overloads = query->wants_latency = true;
    // Flattening stacks that were cut short would give false totals and means.
    if (view == &flat_view && query->frames != 0) view = &timed_traces_view;
    if (view->of_time != NULL) view = view->of_time;
  }
  if (view == &sites_view && query->event == &events[EVENT_NATIVE]) view = &native_sites_view;
  if (view == &sites_view && query->event == &events[EVENT_LOCK]) view = &lock_sites_view;
  if (view == &tree_view && query->event == &events[EVENT_COUNTER] && query->frames == 0) {
    view = &histograms_view;
  }
  if (query->frames == 0) query->frames = view->default_frames;
  return view;
}
