// The calling-context tree, from each thread's first frame down.
#include "tools/dunlin/views/view.h"

const struct view tree_view = {
    .name = "tree",
    .default_cutoff_percent = 1,
    .has_self = true,
    .table = {.columns = {{.heading = "Total"}, {"Self", .of_self = true}},
              .name_heading = ", and what it calls"},
};
