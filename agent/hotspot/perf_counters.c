#include "agent/hotspot/perf_counters.h"

#include "agent/hotspot/vm_structs.h"
#include "agent/os/safe_read.h"

// Offsets in the prologue and in an entry. Other JVMs' tools read them, so they do not change.
enum { FIRST_ENTRY = 24, ENTRY_COUNT = 28 };
enum { ENTRY_SIZE = 0, NAME_OFFSET = 4, DATA_TYPE = 12, DATA_OFFSET = 16 };

static bool spells(uintptr_t address, const char *name) {
  while (*name && safe_read_u8(address) == (uint8_t)*name) address++, name++;
  return !*name && !safe_read_u8(address);
}

uintptr_t perf_counter_find(const char *name) {
  intptr_t start = vm_field("PerfMemory::_start");
  uintptr_t prologue = start == VM_ABSENT ? 0 : safe_read_u64(start);
  if (!prologue) return 0;
  uintptr_t entry = prologue + safe_read_u32(prologue + FIRST_ENTRY);
  for (uint32_t left = safe_read_u32(prologue + ENTRY_COUNT); left; left--) {
    if (safe_read_u8(entry + DATA_TYPE) == 'J' &&
        spells(entry + safe_read_u32(entry + NAME_OFFSET), name)) {
      return entry + safe_read_u32(entry + DATA_OFFSET);
    }
    entry += safe_read_u32(entry + ENTRY_SIZE);
  }
  return 0;
}
