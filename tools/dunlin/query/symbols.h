// The distinct names in a profile. Frames that are spelled alike share one symbol, in every run.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SYMBOLS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SYMBOLS_H

#include "agent/base/id_map.h"
#include "agent/profile/model.h"

// The kind of a thread, JVM or minute.
#define SYMBOL_GROUP FRAME_KIND_COUNT

static inline bool frame_is_java(enum frame_kind kind) {
  return kind >= FRAME_JAVA && kind <= FRAME_JAVA_NATIVE;
}

struct symbol {
  struct text name;        // as shown
  size_t function_size;    // how much of `name` is left without its line and kind
  size_t method_size;      // and without its parameters
  struct text descriptor;  // only where the query keeps overloads apart
  struct text file;
  uint32_t line;
  enum frame_kind kind;  // FRAME_JAVA for every tier, unless kinds are told apart
  uint64_t rank;         // orders groups that have an order of their own
  uint32_t leaf;         // in a symbol that stands for several frames, the last one's
};

// Ids start at 1.
struct symbols {
  struct symbol *items;
  size_t count;
  size_t capacity;
  struct id_map by_hash;
};

struct symbols symbols_create(void);

// Copies the symbol, unless one with its name, kind and descriptor is there.
uint32_t symbols_add(struct symbols *symbols, const struct symbol *symbol);

void symbols_rename(struct symbols *symbols, uint32_t id, struct text name, size_t function_size);

void symbols_release(struct symbols *symbols);

#endif
