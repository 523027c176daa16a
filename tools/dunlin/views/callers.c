// The tree upside down: the frames at which stacks end, each with the ways that lead to it.
#include "tools/dunlin/views/view.h"

const struct view callers_view = {
    .name = "callers",
    .of_time = &timed_callers_view,
    .reduce = tree_invert,
    // Stacks share their beginnings, not their ends: whole ones would cost their depth squared.
    .default_frames = 10,
    .default_cutoff_percent = 1,
    .table = {.columns = {{"Share", .every_value = true}},
              .name_heading = ", and what calls it",
              .spaces_top_rows = true},
};
