// One step of a walk: find the library, find the rule, apply it. Everything here is wait-free.
// The slow paths are kept out of line so that their buffers are never on the stack together.
#include "agent/native/step.h"

#include <stdatomic.h>

#include "agent/native/arch.h"
#include "agent/native/caller.h"
#include "agent/native/fde_search.h"
#include "agent/native/frame_access.h"
#include "agent/native/frame_map.h"
#include "agent/native/image_table.h"
#include "agent/native/native.h"

enum { ENTRY_CODE_SIZE = 48, MOST_PREFETCHES = 32 };

static uintptr_t program_entry;
static atomic_bool met_unlisted_code;

void step_set_program_entry(uintptr_t entry) {
  program_entry = entry;
}

bool native_wants_refresh(void) {
  return atomic_load_explicit(&met_unlisted_code, memory_order_relaxed);
}

void step_note_refresh(void) {
  atomic_store_explicit(&met_unlisted_code, false, memory_order_relaxed);
}

// A library with a frame on this stack stays loaded until the walk is over, so one check is enough.
static bool library_is_current(struct native_cursor *cursor) {
  const struct image *library = &cursor->library;
  if (library->permanent) return true;
  for (unsigned i = 0; i < NATIVE_REMEMBERED_CHECKS; i++) {
    if (cursor->checked[i] == library->origin) return true;
  }
  if (!image_is_loaded(library)) return false;
  cursor->checked[cursor->checks++ % NATIVE_REMEMBERED_CHECKS] = library->origin;
  return true;
}

// Each frame's bit is a cache miss. Guessing the callers by their links lets the misses overlap.
static void prefetch_frame_map(const struct native_cursor *cursor) {
  uintptr_t pc = cursor->frame.pc;
  uintptr_t fp = cursor->frame.fp;
  for (unsigned i = 0; i < MOST_PREFETCHES && image_holds(&cursor->library, pc); i++) {
    frame_map_prefetch(&cursor->library, pc);
    if (!frame_word(cursor, fp + ARCH_WORD, &pc) || !frame_word(cursor, fp, &fp)) return;
  }
}

__attribute__((noinline)) static bool enter_library(struct native_cursor *cursor,
                                                    uintptr_t address) {
  if (image_table_find(address, &cursor->library) && library_is_current(cursor)) {
    if (cursor->library.frame_map) prefetch_frame_map(cursor);
    return true;
  }
  atomic_store_explicit(&met_unlisted_code, true, memory_order_relaxed);
  if (image_find_unlisted(address, &cursor->library)) return true;
  cursor->library = (struct image){0};
  return false;
}

static bool is_listed(const struct image *library) {
  return !(library->origin & SITE_UNLISTED);
}

static native_site site_at(const struct image *library, uintptr_t address) {
  uintptr_t offset = address - library->begin;
  bool fits = is_listed(library) || offset >> SITE_UNLISTED_OFFSET_BITS == 0;
  return fits ? library->origin + offset : 0;
}

__attribute__((noinline)) static enum native_step step_by_tables(struct native_cursor *cursor,
                                                                 uintptr_t address) {
  const struct image *library = &cursor->library;
  struct cfi_frame frame;
  enum cfi_result result = fde_search_frame(library, address, &frame);
  // Assembly may fall through the padding between two functions, which no table covers.
  if (result == CFI_NOT_COVERED && cursor->interrupted) {
    result = fde_search_frame(library, arch_skip_padding(address), &frame);
  }
  if (result == CFI_UNREADABLE) return caller_by_frame_pointer(cursor);

  struct rule rule = {.kind = RULE_NO_CFI};
  if (result == CFI_NOT_COVERED && address - program_entry < ENTRY_CODE_SIZE) rule.kind = RULE_ROOT;
  if (result == CFI_FOUND && !rule_from_cfi(&frame, &rule)) return caller_by_cfi(cursor, &frame);
  if (is_listed(library)) {
    rule_cache_put(site_at(library, address), rule, !cursor->interrupted);
    image_table_request(library->slot);
    if (library->frame_map) frame_map_request(library, address);
  }
  return caller_by_rule(cursor, rule);
}

enum native_step native_step(struct native_cursor *cursor, native_site *site) {
  // A call that never returns may be its function's last instruction, so look just before.
  uintptr_t address = cursor->frame.pc - (cursor->interrupted ? 0 : 1);
  if (!image_holds(&cursor->library, address) && !enter_library(cursor, address)) {
    *site = 0;
    return caller_by_frame_pointer(cursor);
  }
  *site = site_at(&cursor->library, address);
  if (cursor->library.frame_map && frame_map_is_linked(&cursor->library, address)) {
    return caller_by_link(cursor);
  }
  struct rule rule;
  if (is_listed(&cursor->library) && rule_cache_get(*site, &rule)) {
    return caller_by_rule(cursor, rule);
  }
  return step_by_tables(cursor, address);
}
