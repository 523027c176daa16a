// Takes field and method descriptors apart (JVMS 4.3).
#ifndef DUNLIN_AGENT_BYTECODE_DESCRIPTOR_H
#define DUNLIN_AGENT_BYTECODE_DESCRIPTOR_H

#include "agent/base/text.h"

// Removes the first type from `*rest` and gives it. Empty at `)`, and where there is no type.
static inline struct text take_type(struct text *rest) {
  size_t last = 0;
  while (last < rest->size && rest->bytes[last] == '[') last++;
  if (last < rest->size && rest->bytes[last] == 'L') {
    while (last < rest->size && rest->bytes[last] != ';') last++;
  }
  bool has_end = last < rest->size && rest->bytes[last] && strchr("BCDFIJSZV;", rest->bytes[last]);
  if (!has_end) return text_of("");
  struct text type = {rest->bytes, last + 1};
  *rest = (struct text){rest->bytes + type.size, rest->size - type.size};
  return type;
}

// Removes `mark` from the start of `*rest`, if it is there.
static inline bool take_mark(struct text *rest, char mark) {
  if (!rest->size || rest->bytes[0] != mark) return false;
  *rest = (struct text){rest->bytes + 1, rest->size - 1};
  return true;
}

// Of the types at the start of `*rest`, which it removes.
static inline int take_slots(struct text *rest) {
  int slots = 0;
  for (struct text type = take_type(rest); type.size; type = take_type(rest)) {
    if (type.bytes[0] != 'V') slots += type.bytes[0] == 'J' || type.bytes[0] == 'D' ? 2 : 1;
  }
  return slots;
}

#endif
