#include "agent/hotspot/humongous.h"

#include "agent/hotspot/vm_structs.h"
#include "agent/os/safe_read.h"

enum { SMALLEST_REGION_BITS = 20, ADDRESS_BITS = 48 };
enum { TAG_HUMONGOUS = 4, TAG_CONTINUES = 1 };                // of a region
enum { LOCK_BITS = 3, UNLOCKED = 1, AGE_AND_LOCK_BITS = 8 };  // of a header

static struct {
  uintptr_t by_address;  // 0 when unknown
  uint32_t shift;
  intptr_t tag;
} regions;

void humongous_learn_layout(void) {
  const intptr_t fields[] = {
      vm_field("Universe::_collectedHeap"),
      vm_field("G1CollectedHeap::_hrm"),
      vm_field("G1HeapRegionManager::_regions HeapRegionManager::_regions"),
      vm_field("G1HeapRegionTable::_biased_base"),
      vm_field("G1HeapRegionTable::_shift_by"),
      vm_field("G1HeapRegion::_type HeapRegion::_type"),
  };
  enum { HEAP, MANAGER, TABLE, BASE, SHIFT, TYPE, FIELDS };
  for (int i = 0; i < FIELDS; i++) {
    if (fields[i] == VM_ABSENT) return;
  }
  uintptr_t table = safe_read_u64(fields[HEAP]) + fields[MANAGER] + fields[TABLE];
  regions.shift = safe_read_u32(table + fields[SHIFT]);
  regions.tag = fields[TYPE];
  if (vm_flag_is_on("UseG1GC") && regions.shift >= SMALLEST_REGION_BITS && regions.shift < 32) {
    regions.by_address = safe_read_u64(table + fields[BASE]);
  }
}

static bool starts_at(uintptr_t address) {
  if (!regions.by_address || address % (1U << regions.shift) || address >> ADDRESS_BITS)
    return false;
  uintptr_t region = safe_read_u64(regions.by_address + (address >> regions.shift) * sizeof region);
  return region &&
         (safe_read_u32(region + regions.tag) & (TAG_HUMONGOUS | TAG_CONTINUES)) == TAG_HUMONGOUS;
}

static uint32_t fingerprint_of(uint64_t header) {
  return (uint32_t)((header >> AGE_AND_LOCK_BITS) * 0x9e3779b97f4a7c15U >> 32);
}

bool humongous_is(jobject object) {
  return regions.by_address && starts_at(safe_read_u64((uintptr_t)object));
}

uint64_t humongous_identity(jobject object) {
  uintptr_t address = safe_read_u64((uintptr_t)object);
  uint64_t header = safe_read_u64(address);
  if ((header & LOCK_BITS) != UNLOCKED || !starts_at(address)) return 0;
  return address >> SMALLEST_REGION_BITS << 32 | fingerprint_of(header);
}

// The header of an object that is locked, or being collected, says nothing.
bool humongous_is_gone(uint64_t identity) {
  uintptr_t address = identity >> 32 << SMALLEST_REGION_BITS;
  uint64_t header = safe_read_u64(address);
  return !starts_at(address) ||
         ((header & LOCK_BITS) == UNLOCKED && fingerprint_of(header) != (uint32_t)identity);
}
