// One load of one library, as the background knows it. Background thread only.
#ifndef DUNLIN_AGENT_NATIVE_LIBRARY_H
#define DUNLIN_AGENT_NATIVE_LIBRARY_H

#include "agent/base/allowance.h"
#include "agent/native/image.h"
#include "agent/native/symbols.h"

enum library_state { LIBRARY_FREE, LIBRARY_LOADED, LIBRARY_UNLOADED };

struct library {
  enum library_state state;
  bool is_prepared;
  bool symbols_were_sought;
  struct image image;
  struct image_layout layout;
  uint64_t stamp;        // of its file when it was listed; 0 if that is not known
  uint64_t unloaded_as;  // 1 for the first library to be unloaded, and so on
  struct symbols symbols;
  char name[NAME_MAX + 1];
};

// False when the library went away meanwhile.
bool library_describe(struct library *library, uintptr_t link, uintptr_t segments,
                      size_t segment_count);

// Stricter than image_is_loaded: it also notices a reload from a new file with the same headers.
bool library_is_loaded(const struct library *library);

// Tries, once, the library's .symtab, its separate debug file, and its .dynsym.
void library_seek_symbols(struct library *library, struct allowance *allowance);

#endif
