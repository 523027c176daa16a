// The constants that rewritten code needs. They go after the file's own, which keep their indices.
#ifndef DUNLIN_AGENT_BYTECODE_CONSTANTS_H
#define DUNLIN_AGENT_BYTECODE_CONSTANTS_H

#include "agent/bytecode/class_file.h"

enum probe {
  ENTER,
  EXIT,
  THROWN,
  DELEGATING,
  RESUMED,
  CREATED,
  BEGIN,
  END,
  ABANDONED,
  PROBE_COUNT
};

// Set `file` and zero the rest.
struct constants {
  const struct class_file *file;
  struct output added;  // has failed when anything here found no memory
  uint32_t added_count;
  uint16_t probes[PROBE_COUNT];
  struct known_text *texts;  // a hash table, made at the first use
  uint32_t text_capacity;
};

// Each finds or adds a constant, and gives its index: 0 when the pool or the memory is full.
// The texts must last as long as `constants`.
uint16_t constants_text(struct constants *constants, struct text text);
uint16_t constants_class(struct constants *constants, struct text name);
uint16_t constants_probe(struct constants *constants, enum probe probe);

void constants_release(struct constants *constants);

#endif
