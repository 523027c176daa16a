// Each allocated class with its totals, then the methods that create it.
#include "tools/dunlin/views/view.h"

const struct view sites_view = {
    .name = "sites",
    .only_event = &events[EVENT_ALLOC],
    .of_time = &timed_sites_view,
    .reduce = tree_invert,
    .default_frames = 2,
    .default_cutoff_percent = 0.5,
    .table = {.columns = {{"Share", .every_value = true}},
              .names_classes_first = true,
              .spaces_top_rows = true},
};
