// Points the loaded libraries' imports of some functions at hooks. It knows nothing of the JVM.
//
// Invariants: a slot changes only from the function that its hook calls, or from not being bound
// yet, and it never changes back. Only libraries that are fully loaded are written to, under the
// loader's lock, which keeps them mapped and keeps other callers out. Dunlin itself, the loader and
// an allocator's own library are left alone.
// Progress: waits for the loader's locks, as dlsym does.
// Callers: any thread that may call dlsym.
#ifndef DUNLIN_AGENT_NATIVEMEM_IMPORTS_H
#define DUNLIN_AGENT_NATIVEMEM_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>

enum import_kind {
  IMPORT_SYSTEM,
  IMPORT_ALLOCATOR,
  IMPORT_EXTRA,  // only where malloc's own library defines it; otherwise it calls malloc or free
};

struct import {
  const char *name;
  void (*hook)(void);
  enum import_kind kind;
};

enum { MOST_IMPORTS = 64 };

// Once. Fills `real` with what each hook must call, or NULL for one that will not be installed.
// The first import is malloc.
void imports_start(const struct import *imports, void (**real)(void), size_t count);

// Hooks the libraries that were loaded since the last call. Cheap when there are none.
void imports_follow_loader(void);

// Goes over all libraries again, if the loader may have bound a slot since. For one thread.
void imports_review(void);

// From now on, a slot that is not yet bound may be meant for another function of the same name.
void imports_expect_deep_binding(void);

// The file name of the first library whose allocations cannot be followed, or NULL.
const char *imports_left_out(void);

#endif
