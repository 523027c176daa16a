// The background's side: starting, refreshing and naming. The walks' side is step.c.
#include "agent/native/native.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "agent/native/demangle.h"
#include "agent/native/fde_search.h"
#include "agent/native/image_table.h"
#include "agent/native/library_list.h"
#include "agent/native/name_cache.h"
#include "agent/native/rule_cache.h"
#include "agent/native/step.h"

enum {
  FEWEST_LIBRARIES = 128,
  MEMORY_PER_LIBRARY = 8192,  // so that the list takes under a tenth
  MEMORY_PER_NAME_BYTE = 8,
  LONGEST_NAME = 1024,
};

static struct allowance allowance;
static struct allowance names_allowance;  // apart, so that names never crowd out symbols
static struct name_cache names = {.positions = {.allowance = &names_allowance},
                                  .names = {.allowance = &names_allowance}};
static char last_name[LONGEST_NAME];

void native_limit(size_t memory) {
  names_allowance.limit = memory / MEMORY_PER_NAME_BYTE;
  allowance.limit = memory - names_allowance.limit;
}

bool native_start(size_t memory) {
  size_t capacity = memory / MEMORY_PER_LIBRARY;
  if (capacity < FEWEST_LIBRARIES) capacity = FEWEST_LIBRARIES;
  if (capacity > IMAGE_TABLE_MOST_SLOTS) capacity = IMAGE_TABLE_MOST_SLOTS;
  step_set_program_entry(getauxval(AT_ENTRY));
  native_limit(memory);
  if (!rule_cache_start(&allowance) || !fde_search_start(&allowance) ||
      !library_list_start(&allowance, capacity)) {
    return false;
  }
  library_list_follow_loader();
  return true;
}

void native_keep(uintptr_t address) {
  library_list_follow_loader();
  library_list_keep(address);
}

void native_refresh(void) {
  step_note_refresh();
  library_list_follow_loader();
  library_list_serve_requests();
}

// Where the function around `offset` starts, if the unwind tables tell; otherwise `offset`.
static uint32_t function_start(const struct library *library, uint32_t offset) {
  const struct image *image = &library->image;
  uintptr_t address = image->begin + offset;
  struct cfi_frame frame;
  bool known = library->state == LIBRARY_LOADED &&
               fde_search_frame(image, address, &frame) == CFI_FOUND &&
               image_holds(image, frame.function) && image_is_loaded(image);
  return known ? (uint32_t)(frame.function - image->begin) : offset;
}

static bool name_by_symbol(const struct library *library, uint32_t offset, struct text *name) {
  uint32_t start = 0;
  char symbol[SYMBOL_NAME_CAPACITY];
  if (!symbols_find(&library->symbols, offset, &start)) return false;
  if (name_cache_get(&names, library->image.origin + start, name)) return true;
  if (!symbols_name(&library->symbols, start, symbol)) return false;
  demangle(symbol, last_name, sizeof last_name);
  // Libraries that come and go would fill the cache with names that are never asked for again.
  if (library->image.permanent) name_cache_put(&names, library->image.origin + start, last_name);
  *name = text_of(last_name);
  return true;
}

static struct text function_name(const struct library *library, uint32_t offset) {
  struct text name;
  if (name_by_symbol(library, offset, &name)) return name;
  uint32_t start = function_start(library, offset);
  if (name_by_symbol(library, start, &name)) return name;  // a symbol with no size
  uintptr_t in_file = library->image.begin - library->layout.bias + start;
  snprintf(last_name, sizeof last_name, "%s+0x%" PRIxPTR, library->name, in_file);
  return text_of(last_name);
}

bool native_name_of(native_site site, struct native_name *name) {
  if (site & SITE_UNLISTED) library_list_follow_loader();
  uint32_t offset = 0;
  struct library *library = library_list_find(site, &offset);
  if (!library) return false;
  library_seek_symbols(library, &allowance);
  if (!library->symbols_were_sought) return false;
  name->library = text_of(library->name);
  name->function = function_name(library, offset);
  return true;
}

void native_forget_names(void) {
  library_list_forget_symbols();
  id_map_release(&names.positions);
  buffer_release(&names.names);
}

size_t native_memory(void) {
  return allowance.used + names_allowance.used;
}
