#include "tools/dunlin/views/view.h"

const struct view *const views[] = {&flat_view, &tree_view, &callers_view, &sites_view, NULL};

const struct view *view_named(const char *name) {
  const struct view *const *view = views;
  while (*view != NULL && strcmp((*view)->name, name) != 0) view++;
  return *view;
}
