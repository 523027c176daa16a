// The words in which the loader gives a library the addresses of functions.
// For a library that is fully loaded, inside dl_iterate_phdr.
#ifndef DUNLIN_AGENT_NATIVEMEM_SLOTS_H
#define DUNLIN_AGENT_NATIVEMEM_SLOTS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct slots {
  const struct dl_phdr_info *library;
  const ElfW(Sym) * symbols;
  const char *names;
  const ElfW(Half) * versions;
  const ElfW(Verneed) * needs;
  struct {
    const ElfW(Rela) * first;
    size_t count;
  } tables[2];
};

struct slot {
  uintptr_t address, value;
  const char *name;
  size_t symbol;
  bool is_lazy;  // until it is bound, it points into its own library
  bool is_data;  // a variable of the library's, which may have been set since
  bool is_defined_here;
};

// False when it has none.
bool slots_open(struct slots *slots, const struct dl_phdr_info *library);

bool slots_library_holds(const struct slots *slots, uintptr_t address);

void slots_each(const struct slots *slots, void (*visit)(void *context, const struct slot *slot),
                void *context);

// The version that it asks another library for. Empty for none.
const char *slots_version_of(const struct slots *slots, const struct slot *slot);

// Changes it unless its value has changed, and leaves its page's protection as it was. False when
// it cannot be written.
bool slots_change(const struct slots *slots, const struct slot *slot, uintptr_t value);

#endif
