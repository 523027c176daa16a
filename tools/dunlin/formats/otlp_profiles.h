// Turns one profile into OTLP's, which have a single value each.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_OTLP_PROFILES_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_OTLP_PROFILES_H

#include "tools/dunlin/formats/legend.h"
#include "tools/dunlin/formats/otlp_dictionary.h"
#include "tools/dunlin/formats/splitting.h"

// Set the first two, and zero the rest.
struct otlp_profiles {
  struct otlp_dictionary *dictionary;
  struct room room;

  const struct profile *source;  // NULL while closed
  struct legend legend;
  struct builder packed[ROW_VALUES];  // a Profile for each of the legend's values that has samples
  int32_t *locations;                 // by symbol, or 0 before it is in the dictionary
  int32_t frame_types[2];             // the attributes of Java and of native code, likewise
  int32_t *indexes;
  size_t index_capacity;
  struct builder scratch;
};

void otlp_profiles_open(struct otlp_profiles *profiles, const struct profile *source);

// Adds a stack of the source. False if the dictionary and these profiles would then be more than
// `room` bytes: they are as before, and the dictionary can only be packed or cleared.
bool otlp_profiles_add(struct otlp_profiles *profiles, const struct stack *stack, size_t room);

// Adds them, if they are open, to a ScopeProfiles. Their ids come from their content and `seed`.
void otlp_profiles_close(struct otlp_profiles *profiles, uint64_t seed, struct builder *out);

void otlp_profiles_release(struct otlp_profiles *profiles);

#endif
