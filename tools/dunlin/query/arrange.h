// Puts a profile's rows in order, and leaves out those below the cutoff.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_ARRANGE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_ARRANGE_H

#include "tools/dunlin/query/profile.h"

struct arrangement {
  double cutoff_percent;  // of a row's group
  bool by_self;           // rows are sorted and cut by their self value, not by their total
  size_t most_extra;      // with by_self: how many rows may stay on the strength of their total
  size_t most_rows;       // below one parent; 0 for no limit
  int other_value;        // a row also stays for its share of this one; 0 for none
  bool has_titles;        // the top rows all stay, and those below are cut by their share of them
};

struct omitted {
  uint64_t rows;
  uint64_t groups;
  uint64_t self;  // of all those rows, and so the part of the total that no row shows as its own
};

// Links the rows that stay, largest first. Groups that have an order of their own keep it.
struct omitted profile_arrange(struct profile *profile, const struct arrangement *arrangement);

#endif
