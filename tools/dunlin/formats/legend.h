// What pprof and OTLP say about a profile's values, and how they spell its frames.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_LEGEND_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_LEGEND_H

#include "tools/dunlin/query/profile.h"

struct quantity_type {
  const char *name;
  const char *unit;
};

struct legend {
  int count;
  int values[ROW_VALUES];  // the event's, in the order of `types`
  struct quantity_type types[ROW_VALUES];
  struct quantity_type period_type;
  int64_t period;
  const char *shown_first;  // the name of a type, or NULL for the last
  const char *comment;      // or NULL
  bool has_addresses;       // made up for each frame, and the same in every profile
};

struct legend legend_of(const struct profile *profile);

// Also for the id after the last, which stands for the frames that were cut from a stack.
struct symbol legend_symbol(const struct profile *profile, uint32_t id);

// Tools print names as they are, so they are made safe for a terminal. One of more than `longest`
// bytes then ends in an ellipsis. The result is in `scratch`.
char *legend_spell(struct builder *scratch, struct text text, size_t longest);

#endif
