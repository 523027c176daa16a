// Counters: each histogram under its title. A row's share is of its own histogram.

#include "tools/dunlin/views/view.h"

// Counts of different things cannot be compared, so the titles keep one order.
static void rank_titles(struct profile *profile) {
  static const char *const titles[] = {"Application counters", "Exceptions created",
                                       "Classes loaded",       "Threads started",
                                       "Methods compiled",     "GC pauses"};
  enum { KNOWN = sizeof titles / sizeof *titles };
  const struct node *nodes = profile->tree.nodes;
  for (size_t id = TREE_ROOT + 1; id < profile->tree.count; id++) {
    if (nodes[id].parent == TREE_ROOT || nodes[nodes[id].parent].parent != TREE_ROOT) continue;
    struct symbol *title = &profile->symbols.items[nodes[id].symbol];
    if (title->kind != FRAME_LABEL) continue;
    title->rank = 0;
    while (title->rank < KNOWN && !text_equal(title->name, text_of(titles[title->rank]))) {
      title->rank++;
    }
  }
}

const struct view histograms_view = {
    .name = "histograms",
    .finish = rank_titles,
    .default_cutoff_percent = 0.1,
    .has_titles = true,
    .table = {.columns = {{"Share", .every_value = true}}},
};
