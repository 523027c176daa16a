#include "agent/hotspot/perf_data.h"

#include <string.h>

#include "agent/hotspot/vm_structs.h"
#include "agent/os/safe_read.h"

// Offsets in version 2 of the format, which every supported JDK has.
enum { PROLOGUE_VERSION = 5, PROLOGUE_FIRST_ENTRY = 24, PROLOGUE_ENTRIES = 28, KNOWN_VERSION = 2 };
enum { ENTRY_SIZE = 0, ENTRY_NAME = 4, ENTRY_TYPE = 12, ENTRY_DATA = 16, TYPE_LONG = 'J' };
enum { MOST_ENTRIES = 1 << 14, LONGEST_NAME = 128 };

static bool is_named(uintptr_t entry, const char *name) {
  char found[LONGEST_NAME];
  size_t size = strlen(name) + 1;
  return size <= sizeof found &&
         safe_read_bytes(found, entry + safe_read_u32(entry + ENTRY_NAME), size) &&
         memcmp(found, name, size) == 0;
}

uintptr_t perf_data_find(const char *name) {
  intptr_t field = vm_field("PerfMemory::_prologue");
  uintptr_t prologue = field == VM_ABSENT ? 0 : safe_read_u64(field);
  if (!prologue || safe_read_u8(prologue + PROLOGUE_VERSION) != KNOWN_VERSION) return 0;
  uintptr_t entry = prologue + safe_read_u32(prologue + PROLOGUE_FIRST_ENTRY);
  uint32_t count = safe_read_u32(prologue + PROLOGUE_ENTRIES);
  for (uint32_t i = 0; i < count && i < MOST_ENTRIES; i++) {
    if (is_named(entry, name) && safe_read_u8(entry + ENTRY_TYPE) == TYPE_LONG) {
      return entry + safe_read_u32(entry + ENTRY_DATA);
    }
    entry += safe_read_u32(entry + ENTRY_SIZE);
  }
  return 0;
}
